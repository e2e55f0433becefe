/* SPDX-License-Identifier: MIT */
/* One thread's private memory. Context: signal, for all. */
#include "base/arena.h"

#include <string.h>

enum { ALIGNMENT = 64, FIRST_TABLE_CAPACITY = 64 };

struct arena_block {
    struct arena_block *next;
    size_t size;
};

void *arena_allocate(struct arena *arena, size_t size)
{
    size = round_up(size, ALIGNMENT);
    if (arena->first == NULL && (arena->first = system_map(ARENA_FIRST_SIZE)) == NULL)
        return NULL;
    if (size <= ARENA_FIRST_SIZE - arena->used) {
        arena->used += size;
        return arena->first + arena->used - size;
    }
    struct arena_block *const block = system_map(ALIGNMENT + size);
    if (block == NULL)
        return NULL;
    *block = (struct arena_block){.next = arena->blocks, .size = ALIGNMENT + size};
    arena->blocks = block;
    return (char *)block + ALIGNMENT;
}

struct table *arena_table(struct arena *arena, size_t capacity)
{
    return table_create(arena_allocate(arena, table_size(capacity)), capacity);
}

struct table *arena_table_with_room(struct arena *arena, struct table *table)
{
    if (table == NULL)
        return arena_table(arena, FIRST_TABLE_CAPACITY);
    if (!table_is_full(table))
        return table;
    struct table *const larger = arena_table(arena, 2 * table_capacity(table));
    if (larger != NULL)
        table_copy(larger, table);
    return larger;
}

void arena_roll_back(struct arena *arena, const struct arena *earlier)
{
    while (arena->blocks != earlier->blocks) {
        struct arena_block *const block = arena->blocks;
        arena->blocks = block->next;
        system_unmap(block, block->size);
    }
    if (arena->first != NULL)
        memset(arena->first + earlier->used, 0, arena->used - earlier->used);
    arena->used = earlier->used;
}

void arena_empty(struct arena *arena)
{
    arena_roll_back(arena, &(struct arena){0});
}
