/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Pairs entries with exits. Depths decide what is inside a call, so any events give calls that
 * nest. */
#include "model/timed/trace.h"

#include <sys/param.h>

#include "support/memory.h"

struct pairing {
    struct thread_trace trace;
    VECTOR(uint32_t) open; /* calls, outermost first */
    uint64_t now_ns;
};

static struct traced_call *innermost(const struct pairing *pairing)
{
    const uint32_t count = pairing->open.count;
    return count > 0 ? &pairing->trace.calls.items[pairing->open.items[count - 1]] : NULL;
}

static void add_event(struct pairing *pairing, const struct event *event)
{
    /* A signal handler can come between the reading of the clock and the writing of an event. */
    pairing->now_ns = MAX(pairing->now_ns, event->time_ns);
    for (struct traced_call *call; (call = innermost(pairing)) && call->depth >= event->depth;) {
        if (event->entry || call->depth != event->depth || call->function != event->function)
            call->flags |= TRACED_NO_EXIT;
        call->end_ns = pairing->now_ns;
        pairing->open.count--;
    }
    if (!event->entry)
        return;
    const bool earlier = pairing->now_ns < pairing->trace.thread->trace_from_ns;
    const struct traced_call call = {.start_ns = pairing->now_ns,
                                     .function = event->function,
                                     .level = pairing->open.count,
                                     .depth = event->depth,
                                     .flags = earlier ? TRACED_BEGAN_EARLIER : 0};
    VECTOR_PUSH(pairing->open, pairing->trace.calls.count);
    VECTOR_PUSH(pairing->trace.calls, call);
}

static void end_open_calls(struct pairing *pairing, uint64_t end_ns)
{
    for (struct traced_call *call; (call = innermost(pairing)); pairing->open.count--) {
        call->flags |= TRACED_STILL_OPEN;
        call->end_ns = end_ns + 1; /* viewers do not nest a last call that has no width */
    }
    VECTOR_FREE(pairing->open);
}

void trace_build(struct trace *trace, const struct profile *profile)
{
    *trace = (struct trace){.start_ns = UINT64_MAX};
    struct pairing *pairings = NEW_ARRAY(struct pairing, profile->threads.count);
    uint64_t *process_ends_ns = NEW_ARRAY(uint64_t, profile->processes.count);
    VECTOR_EACH (event, profile->events) {
        const uint32_t index = profile->owners.items[event->owner].thread;
        if (index == NONE)
            continue;
        const struct thread *thread = pairings[index].trace.thread = &profile->threads.items[index];
        add_event(&pairings[index], event);
        process_ends_ns[thread->process] = MAX(process_ends_ns[thread->process], event->time_ns);
    }
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        end_open_calls(&pairings[i], process_ends_ns[thread->process]);
        trace->lost_threads += thread->trace_from_ns == TRACE_ALL_LOST;
        if (pairings[i].trace.calls.count == 0)
            continue;
        trace->start_ns = MIN(trace->start_ns, pairings[i].trace.calls.items[0].start_ns);
        VECTOR_PUSH(trace->threads, pairings[i].trace);
    }
    free(process_ends_ns);
    free(pairings);
}

void trace_free(struct trace *trace)
{
    VECTOR_EACH (thread, trace->threads)
        VECTOR_FREE(thread->calls);
    VECTOR_FREE(trace->threads);
}
