/* SPDX-License-Identifier: MIT */
/* One POSIX CPU-time timer for each thread. Unlike setitimer's, it dies at exec. */
#include "sample/timer.h"

#include <sys/resource.h>

#include "process.h"
#include "settings.h"

static uint64_t tick_ns, period_ns;
static uint64_t timer_limit;

void timer_prepare(void)
{
    /* CPU timers are examined only on the kernel's tick, which is the coarse clock's resolution. */
    struct timespec tick = {.tv_nsec = NS_PER_SECOND / 100};
    SYSTEM(clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    tick_ns = (uint64_t)tick.tv_nsec < NS_PER_SECOND / 1000 ? NS_PER_SECOND / 1000
                                                            : (uint64_t)tick.tv_nsec;
    period_ns = tick_ns;
    if (settings.rate != 0 && NS_PER_SECOND / settings.rate > tick_ns)
        period_ns = NS_PER_SECOND / settings.rate;

    /* Each timer holds one of the user's queued signals; the program may need the rest. */
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    SYSTEM(prlimit64, 0, RLIMIT_SIGPENDING, NULL, &limit);
    timer_limit = limit.rlim_cur / 2;
}

enum format_clock timer_clock(void)
{
    return FORMAT_CLOCK_CPU;
}

uint64_t timer_period(void)
{
    return period_ns;
}

/* Context: signal. */
static struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

/* A thread shorter than the period must be hit with a chance in proportion to its length. The
 * first tick does that for a period of one tick; a longer one needs a random start as well.
 * Context: signal. */
static uint64_t first_expiry_ns(void)
{
    const uint64_t ticks = (period_ns + tick_ns / 2) / tick_ns;
    return 1 + (ticks > 1 ? process_random() % ticks * tick_ns : 0);
}

bool timer_start(struct timer *timer)
{
    if (timer->running)
        return true;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SIGPROF,
                             .sigev_value.sival_ptr = &period_ns,
                             ._sigev_un._tid = (pid_t)SYSTEM(gettid)};
    if (FETCH_ADD(process->timers, 1) >= timer_limit ||
        SYSTEM(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer->id) < 0) {
        FETCH_ADD(process->timers, -1);
        return false;
    }
    timer->running = true;
    const struct itimerspec schedule = {timespec_of(period_ns), timespec_of(first_expiry_ns())};
    if (SYSTEM(timer_settime, timer->id, 0, &schedule, NULL) < 0)
        timer_stop(timer);
    return timer->running;
}

void timer_stop(struct timer *timer)
{
    if (!timer->running)
        return;
    timer->running = false;
    SYSTEM(timer_delete, timer->id);
    FETCH_ADD(process->timers, -1);
}

bool timer_sent(const siginfo_t *info)
{
    return info->si_signo == SIGPROF && info->si_code == SI_TIMER &&
           info->si_value.sival_ptr == &period_ns;
}

uint64_t timer_weight(const siginfo_t *info)
{
    return (1 + (uint64_t)info->si_overrun) * period_ns;
}
