/* SPDX-License-Identifier: MIT */
/* A thread's calling-context tree: memory grows with distinct stacks, not with time. */
#ifndef ARCPROF_SAMPLE_TREE_H
#define ARCPROF_SAMPLE_TREE_H

#include "base/arena.h"
#include "record/log.h"

/* All zeros is an empty tree. Threads that use it one after another share its frames. */
struct tree {
    struct table *frames;  /* (place, parent, flags) to a frame's id */
    struct table *samples; /* (place, parent, ledger) to an entry; in the thread's arena */
    struct log frame_log, sample_log, wait_log;
};

/* The id of the frame, or 0 if there is no memory. Context: signal. */
uint32_t tree_frame(struct tree *tree, uint32_t parent, format_place place, uint32_t flags);

/* Adds `sample` to the entry of the same kind, place, parent and ledger. False if there is no
 * memory. Context: signal. */
bool tree_add_sample(struct tree *tree, struct arena *arena, enum format_kind kind,
                     const struct format_sample *sample);

/* Context: signal. */
void tree_change_thread(struct tree *tree);

#endif
