/* SPDX-License-Identifier: MIT */
/* A fixed-size hash table from three words to one. Context: hook, for all. */
#include "base/table.h"

_Static_assert(offsetof(struct table, mask) == TABLE_MASK &&
                   offsetof(struct table, entries) == TABLE_ENTRIES &&
                   sizeof(struct table_entry) == TABLE_ENTRY_SIZE &&
                   offsetof(struct table_entry, key.second) == TABLE_SECOND &&
                   offsetof(struct table_entry, key.third) == TABLE_THIRD &&
                   offsetof(struct table_entry, value) == TABLE_VALUE,
               "the hooks read the table by these numbers");

struct table *table_create(void *memory, size_t capacity)
{
    struct table *const table = memory;
    if (table == NULL)
        return NULL;
    /* Keys are spread over all the table's pages, and each page would fault twice: once when it is
     * searched, and again when it is written. */
    system_populate(memory, table_size(capacity));
    table->mask = (capacity - 1) * sizeof(struct table_entry);
    return table;
}

bool table_insert(struct table *table, const struct table_key *key, uintptr_t value)
{
    const size_t last = table_capacity(table) - 1;
    for (size_t i = table_hash(key) / sizeof(struct table_entry); !table_is_full(table); i++) {
        struct table_entry *const entry = &table->entries[i & last];
        const uint64_t first = LOAD(entry->key.first);
        if (first > TABLE_REMOVED || !REPLACE(entry->key.first, first, TABLE_CLAIMED))
            continue;
        if (first == TABLE_EMPTY)
            FETCH_ADD(table->used, 1);
        entry->key.second = key->second;
        entry->key.third = key->third;
        entry->value = value;
        STORE(entry->key.first, key->first);
        return true;
    }
    return false;
}

void table_copy(struct table *to, const struct table *from)
{
    for (size_t i = 0; i < table_capacity(from); i++)
        if (from->entries[i].key.first >= TABLE_LOWEST_KEY)
            table_insert(to, &from->entries[i].key, from->entries[i].value);
}

void table_remove_range(struct table *table, uintptr_t start, uintptr_t end)
{
    const uintptr_t size = end - start;
    for (size_t i = 0; i < table_capacity(table); i++) {
        struct table_key *const key = &table->entries[i].key;
        const uint64_t first = LOAD(key->first);
        if (first >= TABLE_LOWEST_KEY &&
            (first - start < size || key->second - start < size || key->third - start < size))
            REPLACE(key->first, first, TABLE_REMOVED);
    }
}
