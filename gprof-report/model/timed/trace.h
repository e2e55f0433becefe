/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A trace as calls that nest, made from the profile's entries and exits. */
#ifndef MODEL_TIMED_TRACE_H
#define MODEL_TIMED_TRACE_H

#include "model/profile.h"

enum traced_flag {
    TRACED_BEGAN_EARLIER = 1 << 0, /* its start is that of the thread's trace */
    TRACED_STILL_OPEN = 1 << 1,    /* its end is just after the last event of the process */
    TRACED_NO_EXIT = 1 << 2,       /* its end is the next event outside it, as for a coroutine */
};

struct traced_call {
    uint64_t start_ns, end_ns;
    uint32_t function;
    uint32_t level; /* how many of the thread's traced calls are around it */
    uint32_t depth; /* the same, with those that the trace does not hold */
    uint32_t flags; /* enum traced_flag */
};

struct thread_trace {
    const struct thread *thread;
    VECTOR(struct traced_call) calls; /* in the order of their entries; never empty */
};

struct trace {
    VECTOR(struct thread_trace) threads;
    uint64_t start_ns;     /* of the first call */
    uint32_t lost_threads; /* that made calls, of which no event is left */
};

void trace_build(struct trace *trace, const struct profile *profile);
void trace_free(struct trace *trace);

#endif
