/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Adds a recording's timings and traces to a profile. */
#include <string.h>
#include <sys/param.h>

#include "model/amount.h"
#include "read/import_state.h"

_Static_assert((int)TIMING_BUCKETS_PER_OCTAVE == FORMAT_BUCKETS_PER_OCTAVE &&
                   (int)TIMING_BUCKETS >= FORMAT_BUCKETS,
               "buckets are copied as they are");

void import_timings(struct import *import)
{
    VECTOR_EACH (entry, import->recording->timings) {
        if (entry->calls == 0)
            continue;
        struct timing timing = {.owner = import_owner(import, entry->ledger),
                                .calls = entry->calls,
                                .total = (double)entry->total_ns / NS_PER_SECOND,
                                .outermost = (double)entry->outermost_ns / NS_PER_SECOND,
                                .self = (double)entry->self_ns / NS_PER_SECOND,
                                .min = (double)entry->min_ns / NS_PER_SECOND,
                                .max = (double)entry->max_ns / NS_PER_SECOND};
        memcpy(timing.buckets, entry->buckets, sizeof entry->buckets);
        builder_add_timing(import->builder, import_address(import, entry->caller),
                           import_address(import, entry->callee),
                           entry->kind == FORMAT_ARC_INLINED ? CALL_INLINED : CALL_ENTER, &timing);
    }
}

struct tracing {
    struct import *import;
    struct map functions; /* by place */
    struct map traced;    /* the threads that have events */
};

/* NONE for an event that does not exist, or whose ledger is missing from a cut recording. */
static uint32_t thread_of(const struct tracing *tracing, uint32_t ledger_id)
{
    if (ledger_id == 0)
        return NONE;
    const uint32_t owner = import_owner(tracing->import, ledger_id);
    return tracing->import->profile->owners.items[owner].thread;
}

static void add_event(struct tracing *tracing, struct format_event event)
{
    struct import *import = tracing->import;
    const uint32_t thread = thread_of(tracing, event.ledger);
    if (thread == NONE)
        return;
    *map_entry(&tracing->traced, thread, 0) = thread;
    uint32_t *function = map_entry(&tracing->functions, event.place, 0);
    if (*function == NONE)
        *function = builder_entered_function(import->builder, import_address(import, event.place));
    VECTOR_PUSH(import->profile->events, {.time_ns = event.time_ns,
                                          .function = *function,
                                          .owner = import_owner(import, event.ledger),
                                          .depth = FORMAT_EVENT_DEPTH(event.tag),
                                          .entry = event.tag & FORMAT_EVENT_ENTRY});
}

/* The oldest event that is left; if there is none, a moment after the last open call began. */
static struct format_event oldest_event(const struct tracing *tracing,
                                        const struct recorded_trace *trace)
{
    for (uint64_t number = trace->first; number < trace->end; number++) {
        const struct format_event event = recorded_trace_event(trace, number);
        if (thread_of(tracing, event.ledger) != NONE)
            return event;
    }
    struct format_event oldest = {0};
    for (uint32_t depth = 0; depth < FORMAT_OPEN_CALLS; depth++) {
        const struct format_event call = recorded_trace_open_call(trace, depth);
        if (call.ledger != 0 && call.time_ns >= oldest.time_ns)
            oldest = (struct format_event){.time_ns = call.time_ns + 1, .ledger = call.ledger};
    }
    return oldest;
}

/* A trace's ring overwrites its oldest events, so the entries of some running calls are gone. This
 * makes up an entry for each. A call that has ended since is known by its exit, and the ring lists
 * the calls that are still open. */
static void add_running_calls(struct tracing *tracing, const struct recorded_trace *trace)
{
    const struct format_event oldest = oldest_event(tracing, trace);
    const uint32_t thread = thread_of(tracing, oldest.ledger);
    if (thread == NONE || oldest.time_ns == 0)
        return;
    tracing->import->profile->threads.items[thread].trace_from_ns = oldest.time_ns;

    VECTOR(struct format_event) running = {0}; /* innermost first */
    uint32_t lowest = UINT32_MAX;
    for (uint64_t number = trace->first; number < trace->end; number++) {
        const struct format_event event = recorded_trace_event(trace, number);
        if (FORMAT_EVENT_DEPTH(event.tag) >= lowest || thread_of(tracing, event.ledger) != thread)
            continue;
        lowest = FORMAT_EVENT_DEPTH(event.tag);
        if (!(event.tag & FORMAT_EVENT_ENTRY))
            VECTOR_PUSH(running, event);
    }
    for (uint32_t depth = MIN(lowest, FORMAT_OPEN_CALLS); depth-- > 0;) {
        const struct format_event call = recorded_trace_open_call(trace, depth);
        if (thread_of(tracing, call.ledger) == thread && call.time_ns <= oldest.time_ns)
            VECTOR_PUSH(running, call);
    }
    while (running.count > 0) {
        struct format_event call = running.items[--running.count];
        call.time_ns = oldest.time_ns - 1;
        call.tag |= FORMAT_EVENT_ENTRY;
        add_event(tracing, call);
    }
    VECTOR_FREE(running);
}

/* Marks the threads that made traced calls but have no events left: a later thread reused the ring
 * and overwrote them all, or the thread never got a ring. */
static void mark_lost_threads(const struct tracing *tracing)
{
    VECTOR_EACH (arc, tracing->import->recording->arcs) {
        const uint32_t thread = thread_of(tracing, arc->ledger);
        const uint32_t kind = FORMAT_ARC_KIND(arc->tag);
        const bool traced = kind == FORMAT_ARC_ENTER || kind == FORMAT_ARC_INLINED;
        if (thread != NONE && arc->count > 0 && traced &&
            map_find(&tracing->traced, thread, 0) == NONE)
            tracing->import->profile->threads.items[thread].trace_from_ns = TRACE_ALL_LOST;
    }
}

void import_traces(struct import *import)
{
    if (!import->read->events || import->recording->header.mode != FORMAT_MODE_TRACE)
        return;
    struct tracing tracing = {.import = import};
    VECTOR_EACH (trace, import->recording->traces) {
        if (trace->first > 0)
            add_running_calls(&tracing, trace);
        for (uint64_t number = trace->first; number < trace->end; number++)
            add_event(&tracing, recorded_trace_event(trace, number));
    }
    mark_lost_threads(&tracing);
    map_free(&tracing.functions);
    map_free(&tracing.traced);
}
