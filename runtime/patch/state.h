/* SPDX-License-Identifier: MIT */
/* This layer's blocks of the process's and each thread's state. */
#ifndef ARCPROF_PATCH_STATE_H
#define ARCPROF_PATCH_STATE_H

#include "patch/bindings.h"
#include "patch/patch.h"
#include "state/process.h"
#include "state/thread.h"

struct patch_process {
    struct lock modules_lock; /* held while a whole module is patched; taken first */
    struct lock patch_lock;   /* taken after the lock on loads */
    struct bindings bindings;
};

struct patch_thread {
    uint32_t stub_counters_used;
    uint64_t *stub_counters[STUB_LIMIT]; /* where each stub counts; NULL sends it to the hook */
};

/* Where a stub finds them, from the start of struct thread. */
#define STUB_COUNTERS_OFFSET                                                                       \
    (offsetof(struct thread, patch_block) + offsetof(struct patch_thread, stub_counters))

/* Context: hook. */
static inline struct patch_process *patch_process(void)
{
    return BLOCK_AS(struct patch_process, process, patch);
}

/* Context: hook. */
static inline struct patch_thread *patch_of(const struct thread *thread)
{
    return BLOCK_AS(struct patch_thread, thread, patch);
}

#endif
