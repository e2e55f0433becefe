/* SPDX-License-Identifier: MIT */
/* What belongs to one process. The kernel wipes it in every forked child, however that was made,
 * so a child starts afresh without being told. */
#ifndef ARCPROF_STATE_PROCESS_H
#define ARCPROF_STATE_PROCESS_H

#include "base/lock.h"
#include "state/block.h"

struct process {
    int32_t pid; /* 0 until process_begin */
    int32_t parent_pid;
    uint64_t id;
    uint64_t start_ns, cpu_start_ns;
    bool forked;
    bool finished; /* the exit is marked */

    struct thread *threads; /* only ever grows, at its head */
    uint32_t ending_threads;
    struct lock begin_lock;

    BLOCK(count, 128);
    BLOCK(sample, 128);
    BLOCK(patch, 3 * KB);
    BLOCK(record, 8 * KB);
    BLOCK(modules, 65 * KB);
};

/* NULL before the runtime starts, and for good where it must not record. */
extern struct process *process;

/* Each forked child will call `on_fork` as it begins, in signal context. Context: hook. */
bool process_create(void (*on_fork)(void));

/* Fills in a new or wiped process; does nothing for one that has begun. Context: signal. */
void process_begin(void);

/* Wipes it, for an emulator that ignores MADV_WIPEONFORK. Context: normal, in a new child. */
void process_wipe(void);

/* True in a forked child that still has its parent's state. Context: hook. */
bool process_missed_wipe(void);

/* True in a vfork child, which must leave our memory as its parent has it. Context: hook. */
bool process_is_borrowed(void);

/* Context: hook. */
uint64_t process_random(void);

#endif
