/* SPDX-License-Identifier: MIT */
/* A POSIX timer that sends SIGPROF to one thread. Unlike setitimer's, it dies at exec. */
#ifndef ARCPROF_SAMPLE_POSIX_TIMER_H
#define ARCPROF_SAMPLE_POSIX_TIMER_H

#include <signal.h>

#include "base/system.h"

struct posix_timer {
    int id;
    bool running;
};

/* For the current thread. False if the system refuses. Context: signal. */
bool posix_timer_start(struct posix_timer *timer, clockid_t clock, uint64_t first_ns,
                       uint64_t period_ns);
void posix_timer_stop(struct posix_timer *timer);

/* Context: hook. */
bool posix_timer_sent(const siginfo_t *info);

#endif
