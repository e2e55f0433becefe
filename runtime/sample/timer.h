/* SPDX-License-Identifier: MIT */
/* The timer that sends SIGPROF to one thread, as that thread uses CPU time. */
#ifndef ARCPROF_SAMPLE_TIMER_H
#define ARCPROF_SAMPLE_TIMER_H

#include <signal.h>
#include <stdbool.h>

#include "format.h"

struct timer {
    int id;
    bool running;
};

/* Chooses the clock and the period from the settings. Context: signal. */
void timer_prepare(void);

/* The clock in use, and the usual weight of one sample. Context: signal. */
enum format_clock timer_clock(void);
uint64_t timer_period(void);

/* For the current thread. False if the system refuses. Context: signal. */
bool timer_start(struct timer *timer);
void timer_stop(struct timer *timer);

/* Whether one of our timers sent this signal. Context: hook. */
bool timer_sent(const siginfo_t *info);

/* What the signal stands for, in the clock's unit. Context: signal. */
uint64_t timer_weight(const siginfo_t *info);

#endif
