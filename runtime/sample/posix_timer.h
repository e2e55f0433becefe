/* SPDX-License-Identifier: MIT */
/* A POSIX timer that sends the sample signal to one thread. Unlike setitimer's, it dies at exec. */
#ifndef ARCPROF_SAMPLE_POSIX_TIMER_H
#define ARCPROF_SAMPLE_POSIX_TIMER_H

#include <signal.h>

#include "base/system.h"

struct posix_timer {
    int id;
    bool running;
};

/* For the current thread. False if the system refuses. Context: signal. */
bool posix_timer_create(struct posix_timer *timer, clockid_t clock);
void posix_timer_stop(struct posix_timer *timer);

/* As timer_settime, from any thread: a `first_ns` of 0 disarms it. Context: hook. */
bool posix_timer_set(const struct posix_timer *timer, int flags, uint64_t first_ns,
                     uint64_t period_ns);

/* Returns the time that it had left, or 0 if it was not armed. Context: hook. */
uint64_t posix_timer_disarm(const struct posix_timer *timer);

/* Whether one of our timers on that kind of clock sent the signal. Context: hook, for both. */
bool posix_timer_sent_by_cpu_time(const siginfo_t *info);
bool posix_timer_sent_by_elapsed_time(const siginfo_t *info);

#endif
