/* SPDX-License-Identifier: MIT */
/* The -finstrument-functions hooks: the quick paths, for an arc seen before on a shadow stack that
 * is in order. They call nothing except as their last act, so they need save few registers.
 * Context: hook, for all. */
#include "count/enter_exit.h"

#include "arch.h"
#include "count/timed/timing.h"
#include "count/timed/trace.h"
#include "hooks.h"
#include "record/recording.h"
#include "state/started.h"

#define HOOK_RETURN ((uintptr_t)__builtin_return_address(0))
#define HOOK_DEPTH (-(uintptr_t)__builtin_dwarf_cfa())

/* Runs one of the shadow stack's general cases. Time mode's clock stands still meanwhile, so that
 * their cost is not charged to the program's calls. */
static NOINLINE bool run_slowly(void (*work)(void *), void *argument)
{
    const uint64_t stopped_before = shadow_state.stopped_ticks;
    const uint64_t stopped = shadow_state.stopped_ticks = timed_now();
    const bool ran = guarded_call(work, argument);
    shadow_state.stopped_ticks = stopped_before;
    shadow_state.own_ticks += timed_now() - stopped;
    return ran;
}

NOINLINE void enter_otherwise(uintptr_t function, uintptr_t site, uintptr_t hook_return,
                              uintptr_t depth)
{
    if (start_from_hook() &&
        !run_slowly(shadow_enter, &(struct shadow_call){function, site, hook_return, depth}))
        recording_count_loss(FORMAT_LOST_CALLS, 1);
}

/* Context: signal. */
static void start_timing(void *counter)
{
    timed_enter(shadow_state.top, counter);
}

void enter_linked(struct shadow_frame *frame, const struct timing_link *link, uint64_t now)
{
    frame->timing = NULL;
    arch_increment(link->counter);
    timing_begin(frame, link->timing, link->callee_running, now);
}

void enter_unlinked(struct shadow_frame *frame, struct format_arc *arc, uint64_t now)
{
    struct format_trace *const ring = trace_ring();
    arch_increment(&arc->count);
    if (LIKELY(ring != NULL && !timed_is_paused(arc))) {
        frame->arc = arc;
        trace_add(ring, frame, arc, now, FORMAT_EVENT_ENTRY);
        return;
    }
    timed_ignore(frame);
    if (!timed_is_paused(arc))
        run_slowly(start_timing, arc);
}

void enter_at_any_clock(struct shadow_frame *frame, uintptr_t cached)
{
    if (cached & SHADOW_LINKED)
        enter_linked(frame, shadow_cached_address(cached), ticks_now());
    else
        enter_unlinked(frame, shadow_cached_address(cached), ticks_now());
}

#ifndef HOOKS_HAVE_ENTRY_HOOK
/* What the cache has for this call, or 0 if the quick path does not apply. */
static ALWAYS_INLINE uintptr_t find_cached(const struct shadow_call *call)
{
    const struct shadow_frame *const top = shadow_state.top;
    const struct table *const cache = count_of(thread_current)->cache;
    if (top >= shadow_state.limit || cache == NULL)
        return 0;
    const struct table_key key = shadow_key(call, top);
    const uintptr_t cached = table_find(cache, &key);
    /* A function that was really called has a lower stack pointer than the top frame's. An inlined
     * one may have the same. Anything else means that the shadow stack is out of date. */
    return top->depth < call->depth + 2 * (cached & SHADOW_INLINED) ? cached : 0;
}

EXPORT void __cyg_profile_func_enter(void *function, void *site)
{
    const struct shadow_call call = {(uintptr_t)function, (uintptr_t)site, HOOK_RETURN, HOOK_DEPTH};
    const uintptr_t cached = start_is_done() ? find_cached(&call) : 0;
    if (!LIKELY(cached != 0)) {
        enter_otherwise(call.function, call.site, call.hook_return, call.depth);
        return;
    }
    struct shadow_frame *const frame = shadow_push(&call, cached & SHADOW_INLINED);
    if (LIKELY(!(cached & SHADOW_TIMED)))
        arch_increment(shadow_cached_address(cached));
    else
        enter_at_any_clock(frame, cached);
}
#endif

static NOINLINE void exit_otherwise(uintptr_t function, uintptr_t site, uintptr_t hook_return,
                                    uintptr_t depth)
{
    if (start_is_done() && shadow_state.shadow != NULL)
        run_slowly(shadow_exit, &(struct shadow_call){function, site, hook_return, depth});
}

static NOINLINE void exit_long_call(struct shadow_frame *top, struct timing *timing,
                                    struct timing_span span)
{
    timing_record(timing, span);
    shadow_pop(top);
}

static NOINLINE void exit_timed(struct shadow_frame *top)
{
    const uint64_t now = arch_ticks();
    struct timing *const timing = timing_of(top);
    if (!LIKELY(timing != NULL)) {
        timed_ignore(top);
        shadow_pop(top);
        return;
    }
    const struct timing_span span = timing_end(top, now);
    if (!LIKELY(span.elapsed < TIMING_SHORT_TICKS)) {
        exit_long_call(top, timing, span);
        return;
    }
    timing_record_short(timing, span);
    shadow_pop(top);
}

static NOINLINE void exit_traced(struct shadow_frame *top)
{
    const uint64_t now = arch_ticks();
    struct format_trace *const ring = trace_ring();
    const struct format_arc *const arc = LOAD(top->arc);
    top->arc = NULL;
    if (LIKELY(ring != NULL && arc != NULL))
        trace_add(ring, top, arc, now, 0);
    shadow_pop(top);
}

static NOINLINE void exit_by_system_clock(struct shadow_frame *top)
{
    timed_exit(top, ticks_now());
    shadow_pop(top);
}

EXPORT void __cyg_profile_func_exit(void *function, void *site)
{
    if (LIKELY(start_is_done())) {
        struct shadow_frame *const top = shadow_state.top;
        const enum shadow_exit_path path = shadow_state.exit_path;
        if (LIKELY(path == EXIT_COUNTED && top->function == (uintptr_t)function)) {
            shadow_pop(top);
            return;
        }
        if (LIKELY(path > EXIT_COUNTED && top->function == (uintptr_t)function &&
                   top->site == (uintptr_t)site)) {
            if (path == EXIT_TIMED)
                exit_timed(top);
            else if (LIKELY(path == EXIT_TRACED))
                exit_traced(top);
            else
                exit_by_system_clock(top);
            return;
        }
    }
    exit_otherwise((uintptr_t)function, (uintptr_t)site, HOOK_RETURN, HOOK_DEPTH);
}
