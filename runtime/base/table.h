/* SPDX-License-Identifier: MIT */
/* A fixed-size hash table from three words to one, which belongs to one thread. A signal handler
 * may find and insert while the code that it interrupted does the same; at worst a key is then
 * stored twice. Context: hook, for all. */
#ifndef ARCPROF_BASE_TABLE_H
#define ARCPROF_BASE_TABLE_H

#include "base/system.h"
#include "base/table_layout.h"

/* Values of key.first that no key may have. */
enum { TABLE_EMPTY, TABLE_REMOVED, TABLE_CLAIMED, TABLE_LOWEST_KEY };

struct table_key {
    uint64_t first, second, third;
};

struct table_entry {
    struct table_key key;
    uintptr_t value; /* never 0 */
};

struct table {
    uint64_t mask; /* of an entry's byte offset */
    uint64_t used; /* entries that are not empty */
    _Alignas(TABLE_ENTRY_SIZE) struct table_entry entries[];
};

static inline size_t table_size(size_t capacity)
{
    return sizeof(struct table) + capacity * sizeof(struct table_entry);
}

static inline size_t table_capacity(const struct table *table)
{
    return table->mask / sizeof(struct table_entry) + 1;
}

/* Half stays empty, so that searches are short and always end. */
static inline bool table_is_full(const struct table *table)
{
    return table->used * 2 >= table_capacity(table);
}

/* The least capacity at which this many keys do not fill a table. */
static inline size_t table_capacity_for(size_t keys)
{
    size_t capacity = 2;
    while (capacity <= 2 * keys)
        capacity *= 2;
    return capacity;
}

static inline uint64_t table_hash(const struct table_key *key)
{
    const uint64_t sum = key->first + (key->second + key->third) * TABLE_MIX_SECOND;
    return sum * TABLE_MIX_ALL >> TABLE_HASH_SHIFT;
}

/* The key's entry, or NULL. */
static inline struct table_entry *table_find_entry(const struct table *table,
                                                   const struct table_key *key)
{
    for (uint64_t offset = table_hash(key);; offset += sizeof(struct table_entry)) {
        struct table_entry *const entry =
            (void *)((const char *)table->entries + (offset & table->mask));
        const uint64_t first = LOAD(entry->key.first);
        if (first == key->first && entry->key.second == key->second &&
            entry->key.third == key->third)
            return entry;
        if (first == TABLE_EMPTY)
            return NULL;
    }
}

/* The key's value, or 0. */
static inline uintptr_t table_find(const struct table *table, const struct table_key *key)
{
    const struct table_entry *const entry = table_find_entry(table, key);
    return entry != NULL ? entry->value : 0;
}

/* Makes a table in zeroed memory of table_size(capacity), a power of two. NULL stays NULL. */
struct table *table_create(void *memory, size_t capacity);

/* False if the table is full. */
bool table_insert(struct table *table, const struct table_key *key, uintptr_t value);

void table_copy(struct table *to, const struct table *from);

/* Removes the keys with a word in [start, end). Another thread may do this. */
void table_remove_range(struct table *table, uintptr_t start, uintptr_t end);

#endif
