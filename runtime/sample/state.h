/* SPDX-License-Identifier: MIT */
/* This layer's blocks of the process's and each thread's state. */
#ifndef ARCPROF_SAMPLE_STATE_H
#define ARCPROF_SAMPLE_STATE_H

#include "sample/redelivery.h"
#include "sample/timer.h"
#include "sample/tree.h"
#include "state/process.h"
#include "state/thread.h"
#include "unwind/unwind.h"

enum { FRAME_LIMIT = 16384 };

struct sample_process {
    uint32_t timers, events;
    bool events_refused;
    uint64_t short_threads_ns;   /* see off_tick_note_end */
    struct lock outside_sandbox; /* held during system calls that a filter might kill for */
    uint64_t stack_entries;      /* in all threads' trees, against the budget */
    struct lock offbeat_lock;
    enum offbeat_verdict offbeat_verdict;
    struct lock origins_lock;
    struct idlers idlers;
};

struct sample_thread {
    struct timer timer;
    struct redelivery redelivery;
    struct tree tree;
    struct openmp_thread *openmp; /* see openmp.c */
    struct unwinder unwinder;
    struct unwind_frame frames[FRAME_LIMIT];
};

/* Context: hook. */
static inline struct sample_process *sample_process(void)
{
    return BLOCK_AS(struct sample_process, process, sample);
}

/* Context: hook. */
static inline struct sample_thread *sample_of(const struct thread *thread)
{
    return BLOCK_AS(struct sample_thread, thread, sample);
}

#endif
