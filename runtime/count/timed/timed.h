/* SPDX-License-Identifier: MIT */
/* What time mode and trace mode add to each entry and exit. In count mode these do nothing. */
#ifndef ARCPROF_COUNT_TIMED_TIMED_H
#define ARCPROF_COUNT_TIMED_TIMED_H

#include "count/shadow.h"
#include "format_timed.h"
#include "record/log.h"

/* For each thread. All zeros is empty. */
struct timed {
    struct table *timings; /* in the thread's arena; see timing.c */
    struct log timing_log;
    struct format_trace *ring;
};

/* Sets up the clock. Context: signal. */
void timed_prepare(void);

/* Context: hook. */
uint64_t timed_now(void);

/* Starts a frame whose arc has this counter, which may be NULL. Context: signal. */
void timed_enter(struct shadow_frame *frame, uint64_t *counter);

/* Ends a frame at a time from timed_now, unless it has ended. Context: hook. */
void timed_exit(struct shadow_frame *frame, uint64_t now);

/* Whether the arc is the one that stands for all in a pause. Context: hook. */
static inline bool timed_is_paused(const struct format_arc *arc)
{
    return arc->ledger == 0;
}

/* Context: hook. */
static inline void timed_ignore(struct shadow_frame *frame)
{
    frame->arc = NULL;
    frame->timing = NULL;
    frame->start_ticks = 0;
}

#endif
