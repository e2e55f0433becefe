/* SPDX-License-Identifier: MIT */
/* One thread's private memory, handed out in pieces and given back all at once. */
#ifndef ARCPROF_BASE_ARENA_H
#define ARCPROF_BASE_ARENA_H

#include "base/table.h"

#define ARENA_FIRST_SIZE (64 * KB)

/* All zeros is an empty arena. Its memory is not wiped in a forked child, only forgotten: a signal
 * handler that forked may return into a hook that is halfway through one of its tables. */
struct arena {
    size_t used;
    struct arena_block *blocks;
    char *first; /* enough for most threads, and kept when it is emptied */
};

/* Zeroed memory, or NULL. Context: signal. */
void *arena_allocate(struct arena *arena, size_t size);

/* An empty table, or NULL. Context: signal. */
struct table *arena_table(struct arena *arena, size_t capacity);

/* `table` if it has room, else a larger copy; a new table for NULL. The old one stays readable,
 * for a hook that was interrupted in it. NULL if there is no memory. Context: signal. */
struct table *arena_table_with_room(struct arena *arena, struct table *table);

/* Gives back all that was allocated since `earlier` was copied from the arena. Context: signal. */
void arena_roll_back(struct arena *arena, const struct arena *earlier);

/* Context: signal. */
void arena_empty(struct arena *arena);

#endif
