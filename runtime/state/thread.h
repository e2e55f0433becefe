/* SPDX-License-Identifier: MIT */
/* What belongs to one thread, and the pool that finished threads leave it in. */
#ifndef ARCPROF_STATE_THREAD_H
#define ARCPROF_STATE_THREAD_H

#include <signal.h>

#include "base/arena.h"
#include "state/block.h"
#include "state/thread_name.h"

enum thread_state {
    THREAD_CLAIMED, /* taken for a thread, or wiped by fork; not adopted yet */
    THREAD_LIVE,
    THREAD_ENDING, /* free once the kernel says that the thread is gone */
};

/* Wiped in a forked child, like struct process. Our two stacks lie below it, and are not. */
struct thread {
    BLOCK(count, 128); /* first, where the hooks find it */

    struct thread *next;
    uint32_t state;   /* enum thread_state */
    uint32_t readers; /* other threads inside threads_visit */
    int32_t tid;
    bool listed;
    bool guarded; /* on the work stack */
    uintptr_t stack_low, stack_high;
    const struct thread_name *name; /* in its own thread-local storage */
    struct arena arena;             /* for what the next thread to have this state need not keep */

    /* Only the pages that are touched cost memory, so the large blocks come last. */
    BLOCK(host, 64);
    BLOCK(record, 64);
    BLOCK(sample, 520 * KB);
    BLOCK(patch, 516 * KB);
};

/* What the layers do at each step of a thread's life. Context: signal, for all. */
struct thread_events {
    /* The state may still hold what a finished thread recorded. Other threads cannot see it yet. */
    void (*take_over)(struct thread *thread);
    /* The thread is adopted, and will go on with the signal mask at `mask`. */
    void (*begin)(signal_bits *mask);
    void (*end)(struct thread *thread);
};

/* Never NULL: until a thread is adopted it shares one that stays all zeros. */
extern THREAD_LOCAL struct thread *thread_current;

/* Context: hook. */
static inline bool thread_is_adopted(const struct thread *thread)
{
    return thread->state != THREAD_CLAIMED;
}

/* Comes before all that follows. Context: hook. */
void threads_prepare(const struct thread_events *events);

/* Context: normal. Before this, the end of a thread goes unnoticed. */
void threads_watch_ends(void);

/* Takes one from the pool or makes one; NULL if there is no memory. Context: hook. */
struct thread *thread_claim(void);

/* Returns one that no thread came to use. Context: hook. */
void thread_unclaim(struct thread *thread);

/* Runs `work` with all signals blocked, on our own stack and with the vector registers saved,
 * after adopting the thread if it is new. False if that is impossible. `work` may be NULL.
 * Context: hook. */
bool guarded_call(void (*work)(void *), void *argument);

/* The same for a thread that is adopted and has all signals blocked. Context: the handler. */
bool thread_call_on_work_stack(void (*work)(void *), void *argument);

/* Where the kernel should put the current thread's signal frames. Context: hook. */
stack_t thread_signal_stack(void);

/* Calls `visit` for each adopted thread, none of which is reused meanwhile. Context: signal. */
void threads_visit(void (*visit)(struct thread *, void *), void *argument);

/* As process_wipe, for the current thread. Context: normal, in a new child. */
void thread_wipe(void);

#endif
