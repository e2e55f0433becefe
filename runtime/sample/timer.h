/* SPDX-License-Identifier: MIT */
/* What makes a thread take samples, by the clock that the user chose, and what each stands for. */
#ifndef ARCPROF_SAMPLE_TIMER_H
#define ARCPROF_SAMPLE_TIMER_H

#include "sample/event.h"
#include "sample/idle.h"
#include "sample/kernel_time.h"
#include "sample/off_tick.h"
#include "sample/offbeat.h"
#include "sample/posix_timer.h"
#include "sample/wall.h"

struct timer {
    struct posix_timer posix;
    struct event event;
    struct offbeat offbeat;
    struct wall wall;
    struct idle idle;
    struct kernel_time kernel_time; /* at the last tick */
    struct off_tick_cost cost;
    bool running;
    bool may_leave_tick;  /* it samples CPU time on the tick, and nothing else has been tried */
    uint32_t waits;       /* that the thread began meanwhile */
    uint64_t ticked_ns;   /* the CPU time that the ticks have seen */
    uint64_t returned_ns; /* the CPU clock when the offbeat timer last ended, or 0 */
    uint64_t skipped_ns;  /* at a rate below the tick's: how much of a period they have seen */
    uint64_t walk_ns[2];  /* how long the last two stacks took to store */
    uint64_t put_off_ns;  /* time that the next sample is to stand for too */
};

/* In the clock's unit. */
struct timer_reading {
    uint64_t running;
    uint64_t kernel;  /* on the CPU too, where it is told apart */
    uint64_t waiting; /* off the CPU */
    uint64_t own;     /* known to be the profiler's, wherever the signal came */
    bool is_belated;  /* a tick fell in a system call, and its signal came only at the end */
};

/* Chooses the clock and the period from the settings, and warns if the system refuses them.
 * Context: signal. */
void timer_prepare(void);

/* The clock in use, and the usual weight of one sample. Context: hook. */
enum format_clock timer_clock(void);
uint64_t timer_period(void);

/* Whether a sample may reach a thread of this process inside a system call. Context: hook. */
bool timer_interrupts_calls(void);

/* How often the kernel looks at CPU timers. Context: hook. */
uint64_t timer_tick_ns(void);

/* Random enough for a timer's phase, and needs no getrandom, which a sandbox may forbid.
 * Context: signal. */
uint64_t timer_scattered(void);

/* For the current thread. False if the system refuses. Context: signal. */
bool timer_start(struct timer *timer);
void timer_stop(struct timer *timer);

/* The current thread is about to call a function of libc's that may wait. Context: hook. */
void timer_before_wait(void);

/* The program is about to call prctl, which can switch off the current thread's event along with
 * its own. The thread then goes back to the tick. Context: hook. */
void timer_note_prctl(int option);

/* Whether the current thread's timer sent this signal. Context: hook. */
bool timer_sent(const siginfo_t *info);

/* These note how long a stack takes to store, if the last one was deep enough for that to matter.
 * Context: signal. */
uint64_t timer_begin_walk(uint32_t last_depth);
void timer_end_walk(struct timer *timer, uint64_t start_ns);

/* All zeros where no sample is due. Context: signal. */
struct timer_reading timer_read(struct timer *timer, const siginfo_t *info,
                                const ucontext_t *context);

#endif
