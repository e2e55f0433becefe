/* SPDX-License-Identifier: MIT */
/* The clock of time mode and trace mode. Context: signal, for all. */
#include "count/timed/ticks.h"

enum { MEASURED_NS = 1000000, TRIES = 8 };

struct ticks ticks;

struct instant {
    uint64_t ticks, ns;
};

/* Reads the counter and a clock at the same moment. An interrupt may come between the readings, so
 * this tries several times and keeps the pair that lay closest together. */
static struct instant read_both(clockid_t clock)
{
    struct instant best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        const uint64_t before = ticks_now();
        const uint64_t ns = system_clock_ns(clock);
        const uint64_t width = ticks_now() - before;
        if (width < narrowest) {
            narrowest = width;
            best = (struct instant){before + width / 2, ns};
        }
    }
    return best;
}

void ticks_prepare(void)
{
    ticks.from_processor = arch_ticks_are_steady();
    ticks.ns_per_tick = UINT64_C(1) << 32;
    if (ticks.from_processor) {
        const struct instant first = read_both(CLOCK_MONOTONIC);
        struct instant last;
        do
            last = read_both(CLOCK_MONOTONIC);
        while (last.ns - first.ns < MEASURED_NS || last.ticks == first.ticks);
        /* If the process was stopped meanwhile, the span must still fit in 32 bits. */
        const unsigned scale = (last.ns - first.ns) >> 32 != 0 ? 20 : 0;
        ticks.ns_per_tick =
            ((last.ns - first.ns) >> scale << 32) / ((last.ticks - first.ticks) >> scale);
    }
    const struct instant start = read_both(CLOCK_REALTIME);
    ticks.realtime_at_zero_ns = start.ns - ticks_to_ns(start.ticks);
    ticks.per_second = (NS_PER_SECOND << 32) / ticks.ns_per_tick;
}
