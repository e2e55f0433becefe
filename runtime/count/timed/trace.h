/* SPDX-License-Identifier: MIT */
/* Trace mode: each thread's ring of entries and exits. */
#ifndef ARCPROF_COUNT_TIMED_TRACE_H
#define ARCPROF_COUNT_TIMED_TRACE_H

#include "count/state.h"
#include "count/timed/ticks.h"
#include "state/settings.h"

_Static_assert(SHADOW_LIMIT - 1 <= FORMAT_EVENT_DEPTH(UINT32_MAX), "any depth fits in a tag");

/* The current thread's ring, or NULL. A hook must read this only once: if a signal handler forks,
 * it is cleared in the child. Context: hook. */
static inline struct format_trace *trace_ring(void)
{
    return LOAD(count_of(thread_current)->timed.ring);
}

/* The size of every ring, in the forms that the hooks need. */
struct trace_constants {
    uint64_t last_slot;
    unsigned lap_shift;
};

extern __attribute__((visibility("hidden"))) struct trace_constants trace_constants;

/* Context: signal. */
static inline void trace_prepare(void)
{
    trace_constants = (struct trace_constants){settings.trace_events - 1,
                                               (unsigned)__builtin_ctzll(settings.trace_events)};
}

/* Context: hook. */
static ALWAYS_INLINE void trace_publish(struct format_event *slot, const struct format_event *event)
{
    /* Hides where the pointer came from, or gcc works out each field's address anew. */
    __asm__("" : "+r"(slot));
    STORE(slot->ledger, 0);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    slot->time_ns = event->time_ns;
    slot->place = event->place;
    slot->tag = event->tag;
    STORE(slot->ledger, event->ledger);
}

/* Writes one event of the call on `arc` that has this frame. `entry` is FORMAT_EVENT_ENTRY or 0.
 * Context: hook. */
static ALWAYS_INLINE void trace_add(struct format_trace *ring, const struct shadow_frame *frame,
                                    const struct format_arc *arc, uint64_t now, uint32_t entry)
{
    const uint64_t time_ns = ticks_to_realtime_ns(now);
    const uint64_t number = arch_take_next(&ring->written);
    const uint64_t lap = number >> trace_constants.lap_shift;
    const uint32_t depth = (uint32_t)(frame - (shadow_state.shadow->frames + 1));
    const struct format_event event = {.time_ns = time_ns,
                                       .place = arc->callee,
                                       .tag = FORMAT_EVENT_TAG(lap, depth, entry),
                                       .ledger = arc->ledger};
    trace_publish(&ring->events[number & trace_constants.last_slot], &event);
    if (LIKELY(depth < FORMAT_OPEN_CALLS) && entry)
        trace_publish(&ring->open[depth], &event);
    else if (LIKELY(depth < FORMAT_OPEN_CALLS))
        STORE(ring->open[depth].ledger, 0);
}

#endif
