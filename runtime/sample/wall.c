/* SPDX-License-Identifier: MIT */
/* The wall clock's accounts for one thread. Context: signal, for all. */
#include "sample/wall.h"

#include <sys/param.h>

void wall_start(struct wall *wall, uint64_t first_ns, uint64_t period_ns)
{
    *wall = (struct wall){.until_ns = first_ns - MIN(first_ns, period_ns),
                          .cpu_ns = system_clock_ns(CLOCK_THREAD_CPUTIME_ID),
                          .was_asleep = true};
}

uint64_t wall_advance(struct wall *wall, uint64_t now_ns, uint64_t period_ns)
{
    const uint64_t passed_ns = now_ns - MIN(now_ns, wall->until_ns);
    const uint64_t whole_ns = passed_ns - passed_ns % period_ns;
    wall->until_ns += whole_ns;
    wall->prompt = passed_ns < period_ns + WALL_PROMPT_NS;
    return whole_ns;
}

/* A thread that waits for a core looks as if it were running, so only its CPU clock can tell the
 * two apart. CPU time that was used before a sleep is kept for the next sample that finds the
 * thread running, since the stack that sleeps did not use it. */
static uint64_t time_on_processor(const struct wall *wall, uint64_t used_ns, uint64_t period_ns,
                                  enum interrupted state)
{
    if (state == INTERRUPTED_ASLEEP)
        return 0;
    /* A thread that has a core may draw one period ahead, for a burst that has only just begun. */
    const int64_t owed_ns = wall->owed_cpu_ns + (wall->prompt ? (int64_t)period_ns : 0);
    const uint64_t most_ns = (uint64_t)MAX(owed_ns, 0);
    /* A system call that has ended may have worked or waited. */
    return state == INTERRUPTED_RETURNING && !wall->prompt ? MIN(used_ns, most_ns) : most_ns;
}

uint64_t wall_begin_sample(struct wall *wall, uint64_t *elapsed_ns, uint64_t period_ns,
                           enum interrupted state)
{
    const uint64_t cpu_ns = system_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    const uint64_t used_ns = cpu_ns - wall->cpu_ns;
    wall->cpu_ns = cpu_ns;
    wall->idle = state == INTERRUPTED_ASLEEP && wall->was_asleep && used_ns < WALL_WAKE_NS;
    wall->was_asleep = state == INTERRUPTED_ASLEEP;
    if (wall->idle)
        wall->own_ns += used_ns;
    else
        wall->owed_cpu_ns += (int64_t)used_ns;

    const uint64_t own_ns = MIN(wall->recorded_ns, *elapsed_ns / 2);
    wall->recorded_ns -= own_ns;
    *elapsed_ns -= own_ns;
    const uint64_t wanted_ns = time_on_processor(wall, used_ns, period_ns, state);
    const uint64_t running_ns = MIN(wanted_ns, *elapsed_ns);
    wall->owed_cpu_ns -= (int64_t)running_ns;
    return running_ns;
}

uint64_t wall_end_sample(struct wall *wall)
{
    const uint64_t cpu_ns = system_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    const uint64_t own_ns = wall->own_ns + cpu_ns - wall->cpu_ns;
    wall->cpu_ns = cpu_ns;
    wall->own_ns = 0;
    wall->recorded_ns += own_ns;
    return own_ns;
}
