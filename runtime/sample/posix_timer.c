/* SPDX-License-Identifier: MIT */
/* A POSIX timer that sends the sample signal to one thread. */
#include "sample/posix_timer.h"

#include <sys/resource.h>

#include "sample/state.h"

/* Their addresses mark our signals, and tell the clocks apart. A timer's id would not: under
 * qemu-user, the signal has another id than timer_create gave. */
static char cpu_cookie, monotonic_cookie;

/* Each timer holds one of the user's queued signals; the program may need the rest.
 * Context: signal. */
static uint64_t timer_limit(void)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    SYSTEM(prlimit64, 0, RLIMIT_SIGPENDING, NULL, &limit);
    return limit.rlim_cur / 2;
}

bool posix_timer_create(struct posix_timer *timer, clockid_t clock)
{
    char *const cookie = clock == CLOCK_MONOTONIC ? &monotonic_cookie : &cpu_cookie;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = sample_signal,
                             .sigev_value.sival_ptr = cookie,
                             ._sigev_un._tid = (pid_t)SYSTEM(gettid)};
    if (FETCH_ADD(sample_process()->timers, 1) >= timer_limit() ||
        SYSTEM(timer_create, clock, &event, &timer->id) < 0) {
        FETCH_ADD(sample_process()->timers, -1);
        return false;
    }
    timer->running = true;
    return true;
}

bool posix_timer_set(const struct posix_timer *timer, int flags, uint64_t first_ns,
                     uint64_t period_ns)
{
    const struct itimerspec schedule = {timespec_of(period_ns), timespec_of(first_ns)};
    return timer->running && SYSTEM(timer_settime, timer->id, flags, &schedule, NULL) == 0;
}

uint64_t posix_timer_disarm(const struct posix_timer *timer)
{
    struct itimerspec before = {0};
    if (timer->running)
        SYSTEM(timer_settime, timer->id, 0, &(struct itimerspec){0}, &before);
    return ns_of(before.it_value);
}

void posix_timer_stop(struct posix_timer *timer)
{
    if (!timer->running)
        return;
    timer->running = false;
    SYSTEM(timer_delete, timer->id);
    FETCH_ADD(sample_process()->timers, -1);
}

bool posix_timer_sent_by_cpu_time(const siginfo_t *info)
{
    return info->si_code == SI_TIMER && info->si_value.sival_ptr == &cpu_cookie;
}

bool posix_timer_sent_by_elapsed_time(const siginfo_t *info)
{
    return info->si_code == SI_TIMER && info->si_value.sival_ptr == &monotonic_cookie;
}
