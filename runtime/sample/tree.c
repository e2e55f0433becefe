/* SPDX-License-Identifier: MIT */
/* A thread's calling-context tree. Context: signal, for all. */
#include "sample/tree.h"

#include <sys/mman.h>

enum { FIRST_FRAME_CAPACITY = 64 };

static bool make_room_for_frame(struct tree *tree)
{
    struct table *const old = tree->frames;
    if (old != NULL && !table_is_full(old))
        return true;
    const size_t capacity = old != NULL ? 2 * table_capacity(old) : FIRST_FRAME_CAPACITY;
    struct table *const larger = table_create(system_map(table_size(capacity)), capacity);
    if (larger == NULL)
        return false;
    SYSTEM(madvise, larger, table_size(capacity), MADV_DONTFORK);
    if (old != NULL) {
        table_copy(larger, old);
        system_unmap(old, table_size(table_capacity(old)));
    }
    tree->frames = larger;
    return true;
}

uint32_t tree_frame(struct tree *tree, uint32_t parent, format_place place, uint32_t flags)
{
    const struct table_key key = {place + TABLE_LOWEST_KEY, parent, flags};
    uint32_t id = tree->frames != NULL ? (uint32_t)table_find(tree->frames, &key) : 0;
    if (id != 0 || !make_room_for_frame(tree))
        return id;
    struct format_frame *const frame =
        log_append(&tree->frame_log, FORMAT_FRAMES, sizeof *frame, &id);
    if (frame == NULL)
        return 0;
    frame->place = place;
    frame->parent = parent;
    STORE(frame->flags, flags | FORMAT_FRAME_PRESENT);
    table_insert(tree->frames, &key, id);
    return id;
}

bool tree_add_sample(struct tree *tree, struct arena *arena, enum format_kind kind,
                     const struct format_sample *sample)
{
    struct table *const samples = arena_table_with_room(arena, tree->samples);
    if (samples == NULL)
        return false;
    tree->samples = samples;
    const struct table_key key = {sample->place + TABLE_LOWEST_KEY, sample->parent,
                                  (uint64_t)kind << 32 | sample->ledger};
    struct format_sample *entry = (struct format_sample *)table_find(samples, &key);
    if (entry == NULL) {
        entry = log_append(kind == FORMAT_WAITS ? &tree->wait_log : &tree->sample_log, kind,
                           sizeof *entry, NULL);
        if (entry == NULL)
            return false;
        entry->place = sample->place;
        entry->parent = sample->parent;
        table_insert(samples, &key, (uintptr_t)entry);
    }
    entry->weight += sample->weight;
    entry->signals += sample->signals;
    STORE(entry->ledger, sample->ledger);
    return true;
}

void tree_change_thread(struct tree *tree)
{
    tree->samples = NULL;
}
