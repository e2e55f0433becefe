/* SPDX-License-Identifier: MIT */
/* Time mode: how long the calls on each arc take. What runs for every call is inline.
 *
 * A signal handler may jump out of the middle of a hook. So the counts of running calls change only
 * while the call's frame is on the shadow stack with a start and no timing, which shows that. */
#ifndef ARCPROF_COUNT_TIMED_TIMING_H
#define ARCPROF_COUNT_TIMED_TIMING_H

#include "count/timed/ticks.h"
#include "count/timed/timed.h"
#include "state/thread.h"

/* For one thread's calls from one function to another. */
struct timing {
    struct format_timing *entry;
    uint64_t running;         /* calls that have begun and not ended */
    uint64_t *callee_running; /* the same, from every caller */
};

/* All that the entry hook needs for one call site. The cache leads straight to it. */
struct timing_link {
    uint64_t *counter;
    uint64_t *callee_running;
    struct timing *timing;
};

enum { TIMING_SHORT_TICKS = 4096 };

struct timing_constants {
    /* The cost of a pair of hooks: the part between their readings of the clock, and the rest. */
    uint64_t inner_ticks, outer_ticks;
    /* Short calls are the most frequent, so their bucket is looked up directly by their ticks. */
    uint8_t bucket_of_short_call[TIMING_SHORT_TICKS];
};

extern __attribute__((visibility("hidden"))) struct timing_constants timing_constants;

/* Context: signal, after ticks_prepare. */
void timing_prepare(void);

/* The link of the arc with this counter, or NULL if it has none yet. Context: hook. */
const struct timing_link *timing_find(const struct timed *timed, const uint64_t *counter);

/* Makes that link. `site` is the address that the call returns to. NULL if there is no memory.
 * Context: signal. */
const struct timing_link *timing_add(struct format_arc *arc, uintptr_t site);

/* For a thread that is gone: forgets the calls that it left running on an arc. Returns the arc's
 * entry in the recording, or NULL if it has none. Context: signal. */
struct format_timing *timing_end_thread(const struct timed *timed, const struct format_arc *arc);

/* Adds the calls of `from` to `to`, and leaves none in `from`. Context: signal. */
void timing_move(struct format_timing *to, struct format_timing *from);

/* Sets the counts of running calls right, if a jump has left this frame in the middle of its hook.
 * Context: signal. */
void timing_recover(const struct shadow_frame *left);

/* NULL if the call is not timed. A child that was forked behind our back still has its parent's
 * frames, which lead to a recording that is not mapped in it. Context: hook. */
static ALWAYS_INLINE struct timing *timing_of(const struct shadow_frame *frame)
{
    return LIKELY(thread_is_adopted(thread_current)) ? LOAD(frame->timing) : NULL;
}

/* Takes no branch, since the sign is as good as random for short calls. Context: hook. */
static ALWAYS_INLINE uint64_t at_least_zero(uint64_t difference)
{
    return (int64_t)difference > 0 ? difference : 0;
}

/* Reads time mode's clock, which leaves out the time in the hooks. `cost` is the estimated time of
 * the hook that has just run. The estimate can exceed the time that really passed, but the clock
 * must never go back, or a call could seem shorter than the calls inside it. So the excess is taken
 * off later readings instead, up to one hook's cost. Context: hook. */
static ALWAYS_INLINE uint64_t timing_read_clock(uint64_t now, uint64_t cost)
{
    const uint64_t last = shadow_state.program_ticks, own = shadow_state.own_ticks;
    const uint64_t reading = now - (own + cost);
    const uint64_t most = at_least_zero(reading + 2 * cost - last);
    shadow_state.own_ticks = own + (cost < most ? cost : most);
    return shadow_state.program_ticks = (int64_t)reading > (int64_t)last ? reading : last;
}

/* Starts to time the call that has this frame. Context: hook. */
static ALWAYS_INLINE void timing_begin(struct shadow_frame *frame, struct timing *timing,
                                       uint64_t *callee_running, uint64_t now)
{
    frame->callee_ticks = 0;
    frame->start_ticks = timing_read_clock(now, timing_constants.outer_ticks);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    timing->running++;
    ++*callee_running;
    STORE(frame->timing, timing);
}

/* How long a call took, in ticks. */
struct timing_span {
    uint64_t elapsed, self;
};

/* Stops timing it. Context: hook. */
static ALWAYS_INLINE struct timing_span timing_end(struct shadow_frame *frame, uint64_t now)
{
    frame->timing = NULL;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    const uint64_t elapsed =
        at_least_zero(timing_read_clock(now, timing_constants.inner_ticks) - frame->start_ticks);
    frame[-1].callee_ticks += elapsed;
    return (struct timing_span){elapsed, at_least_zero(elapsed - frame->callee_ticks)};
}

/* Context: hook. */
static ALWAYS_INLINE void timing_add_call(struct timing *timing, unsigned bucket,
                                          uint64_t elapsed_ns, uint64_t self_ns)
{
    uint64_t *const callee_running = timing->callee_running;
    struct format_timing *const entry = timing->entry;
    entry->buckets[bucket]++;
    entry->self_ns += self_ns;
    if (--timing->running == 0)
        entry->total_ns += elapsed_ns;
    if (LIKELY(--*callee_running == 0))
        entry->outermost_ns += elapsed_ns;
    if (!LIKELY(elapsed_ns >= entry->min_ns))
        entry->min_ns = elapsed_ns;
    if (!LIKELY(elapsed_ns <= entry->max_ns))
        entry->max_ns = elapsed_ns;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    entry->calls++;
}

/* Adds a finished call of any length. Context: hook. */
void timing_record(struct timing *timing, struct timing_span span);

/* The same, and quicker, for one of less than TIMING_SHORT_TICKS. Context: hook. */
static ALWAYS_INLINE void timing_record_short(struct timing *timing, struct timing_span span)
{
    timing_add_call(timing, timing_constants.bucket_of_short_call[span.elapsed],
                    ticks_few_to_ns(span.elapsed), ticks_few_to_ns(span.self));
}

#endif
