/* SPDX-License-Identifier: MIT */
/* The wall clock's accounts for one thread: how much time a sample stands for, and how much of that
 * was on the processor. Context: signal, for all. */
#ifndef ARCPROF_SAMPLE_WALL_H
#define ARCPROF_SAMPLE_WALL_H

#include "base/system.h"
#include "sample/interrupted.h"

/* Waking a thread for a sample and putting it back to sleep takes less CPU time than this. */
#define WALL_WAKE_NS UINT64_C(100000)

/* A thread that is on a core gets a timer's signal sooner than this. */
#define WALL_PROMPT_NS UINT64_C(100000)

struct wall {
    uint64_t until_ns;    /* on CLOCK_MONOTONIC: all earlier time is accounted for */
    uint64_t cpu_ns;      /* the thread's CPU clock when the last sample began, or ended */
    int64_t owed_cpu_ns;  /* the program's CPU time that no sample has shown yet */
    uint64_t own_ns;      /* the profiler's CPU time that is not recorded yet */
    uint64_t recorded_ns; /* the profiler's time that is recorded, and is part of the next period */
    bool prompt;          /* the signal came as the timer expired, so the thread had a core */
    bool was_asleep;
    bool idle; /* asleep at the last two samples, with next to no CPU time between them */
};

/* For the current thread. Its first sample is due at `first_ns`, on CLOCK_MONOTONIC. */
void wall_start(struct wall *wall, uint64_t first_ns, uint64_t period_ns);

/* Accounts for the whole periods that have ended by `now_ns`, and returns their length. */
uint64_t wall_advance(struct wall *wall, uint64_t now_ns, uint64_t period_ns);

/* Takes the profiler's share out of `*elapsed_ns`, and returns how much of the rest the current
 * thread spent on the processor. */
uint64_t wall_begin_sample(struct wall *wall, uint64_t *elapsed_ns, uint64_t period_ns,
                           enum interrupted state);

/* Returns the CPU time that the sample has cost. */
uint64_t wall_end_sample(struct wall *wall);

#endif
