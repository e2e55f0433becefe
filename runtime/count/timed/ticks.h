/* SPDX-License-Identifier: MIT */
/* The clock of time mode and trace mode: the processor's counter where its rate is constant. */
#ifndef ARCPROF_COUNT_TIMED_TICKS_H
#define ARCPROF_COUNT_TIMED_TICKS_H

#include "arch.h"
#include "base/system.h"
#include "count/shadow_layout.h"

struct ticks {
    bool from_processor;
    uint64_t ns_per_tick; /* in units of 2^-32 */
    uint64_t per_second;
    uint64_t realtime_at_zero_ns; /* what CLOCK_REALTIME read when the counter was 0 */
};

_Static_assert(offsetof(struct ticks, from_processor) == TICKS_FROM_PROCESSOR,
               "the entry hook reads it there");

extern __attribute__((visibility("hidden"))) struct ticks ticks;

/* Measures the counter's rate, which takes a millisecond. Context: signal. */
void ticks_prepare(void);

/* Context: hook. */
static inline uint64_t ticks_now(void)
{
    return LIKELY(ticks.from_processor) ? arch_ticks() : system_clock_ns(CLOCK_MONOTONIC);
}

/* Context: hook. */
static inline uint64_t ticks_to_ns(uint64_t count)
{
    return (uint64_t)((unsigned __int128)count * ticks.ns_per_tick >> 32);
}

/* The same, and quicker, for a span of under 2^32 nanoseconds. Context: hook. */
static inline uint64_t ticks_few_to_ns(uint64_t count)
{
    return count * ticks.ns_per_tick >> 32;
}

/* Context: hook. */
static inline uint64_t ticks_to_realtime_ns(uint64_t now)
{
    return ticks.realtime_at_zero_ns + ticks_to_ns(now);
}

#endif
