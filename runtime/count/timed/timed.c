/* SPDX-License-Identifier: MIT */
/* The general cases of what time mode and trace mode add to each entry and exit. */
#include "count/timed/timed.h"

#include "count/timed/timing.h"
#include "count/timed/trace.h"
#include "record/recording.h"

_Static_assert(offsetof(struct format_arc, count) == 0, "a counter's address is its arc's");

struct trace_constants trace_constants;

void timed_prepare(void)
{
    if (settings.mode == FORMAT_MODE_COUNT)
        return;
    ticks_prepare();
    trace_prepare();
    timing_prepare();
}

uint64_t timed_now(void)
{
    if (settings.mode == FORMAT_MODE_COUNT)
        return 0;
    return shadow_state.stopped_ticks != 0 && thread_current->guarded ? shadow_state.stopped_ticks
                                                                      : ticks_now();
}

/* Context: signal. */
static struct format_trace *add_ring(void)
{
    struct format_chunk *const chunk = recording_add_chunk(
        sizeof(struct format_trace) + settings.trace_events * sizeof(struct format_event));
    if (chunk == NULL)
        return NULL;
    struct format_trace *const ring = (void *)(chunk + 1);
    ring->capacity = settings.trace_events;
    recording_publish(chunk, FORMAT_TRACE, 0);
    return count_of(thread_current)->timed.ring = ring;
}

/* Context: signal. */
static void enter_traced(struct shadow_frame *frame, const struct format_arc *arc)
{
    struct format_trace *const ring = trace_ring() != NULL ? trace_ring() : add_ring();
    if (ring == NULL)
        return;
    frame->arc = arc;
    trace_add(ring, frame, arc, timed_now(), FORMAT_EVENT_ENTRY);
}

/* If the cache leads this call to its counter, makes it lead to the link instead.
 * Context: signal. */
static void cache_link(const struct shadow_frame *frame, const struct timing_link *link)
{
    const struct table *const cache = LOAD(count_of(thread_current)->cache);
    const struct shadow_call call = {.site = frame->site, .hook_return = frame->entered_at};
    const struct table_key key = shadow_key(&call, frame - 1);
    struct table_entry *const found = cache != NULL ? table_find_entry(cache, &key) : NULL;
    if (found != NULL && shadow_cached_address(found->value) == link->counter)
        found->value = (uintptr_t)link | (found->value & SHADOW_MARKS) | SHADOW_LINKED;
}

/* Context: signal. */
static void enter_timed(struct shadow_frame *frame, struct format_arc *arc)
{
    const struct timing_link *link = timing_find(&count_of(thread_current)->timed, &arc->count);
    if (link == NULL && (link = timing_add(arc, frame->site)) == NULL)
        return;
    cache_link(frame, link);
    timing_begin(frame, link->timing, link->callee_running, timed_now());
}

void timed_enter(struct shadow_frame *frame, uint64_t *counter)
{
    struct format_arc *const arc = (struct format_arc *)counter;
    timed_ignore(frame);
    if (arc == NULL || timed_is_paused(arc))
        return;
    if (settings.mode == FORMAT_MODE_TRACE)
        enter_traced(frame, arc);
    else if (settings.mode == FORMAT_MODE_TIME)
        enter_timed(frame, arc);
}

void timed_exit(struct shadow_frame *frame, uint64_t now)
{
    struct format_trace *const ring = trace_ring();
    const struct format_arc *const arc = LOAD(frame->arc);
    struct timing *const timing = timing_of(frame);
    if (arc != NULL && ring != NULL)
        trace_add(ring, frame, arc, now, 0);
    if (timing != NULL)
        timing_record(timing, timing_end(frame, now));
    timed_ignore(frame);
}
