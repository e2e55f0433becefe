/* SPDX-License-Identifier: MIT */
/* The tables that lead to one thread's counters in one phase. They are private to the process, and
 * the hooks search those of the current phase. */
#ifndef ARCPROF_COUNT_COUNTERS_H
#define ARCPROF_COUNT_COUNTERS_H

#include "base/change_list.h"
#include "format.h"
#include "modules/modules.h"
#include "state/thread.h"

enum { CACHE_SIZES = 12 };

struct counters {
    struct counters *next;
    uint32_t phase;
    uint32_t ledger;            /* its id in the recording; 0 in a pause */
    struct table *cache;        /* addresses to counters; may forget */
    struct table *index;        /* places to counters, which outlast the addresses */
    struct change_list counted; /* the counters that this thread has raised from zero */
    /* Each size of cache, once it has grown. A thread that takes the tables over starts with the
     * smallest. */
    struct table *caches[CACHE_SIZES];
    uint32_t cache_size; /* the index of `cache` there */
    uint64_t hot_calls;  /* that the hook has counted on hot arcs, since the last batch of stubs */
    struct format_arc discarded; /* stands for every arc in a pause */
};

/* The thread's tables for the current phase, which the hooks use from now on. NULL if it has none
 * yet. Context: hook. */
struct counters *counters_enter(struct thread *thread);

/* The same, made if need be, and with room for one more arc. NULL if there is no memory.
 * Context: signal. */
struct counters *counters_open(struct thread *thread);

/* Sends every thread's hooks and stubs back to C, to find their counters again. Context: signal. */
void counters_leave_all(void);

/* The same for one thread. Context: signal. */
void counters_leave(struct thread *thread);

/* Drops all that leads to the counters of a thread that is gone, before its arena is emptied.
 * Context: signal. */
void counters_change_thread(struct thread *thread);

/* Rises with each counters_leave_all. Context: hook. */
uint64_t counters_epoch(void);

/* Empties the caches of a thread that is gone, since they may hold addresses of a module that was
 * unloaded afterwards. The cost is in proportion to how much that thread used them. Context:
 * signal. */
void counters_restart_cache(struct counters *counters);

/* A module_subscriber: makes every thread and the stubs forget the addresses of a module that is
 * unloaded, and keeps its counts. Context: signal. */
void counters_follow_module(enum module_event event, struct load *load);

#endif
