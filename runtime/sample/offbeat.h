/* SPDX-License-Identifier: MIT */
/* Samples a busy thread's user code between the kernel's ticks, where it can have no perf event.
 *
 * The offbeat timer runs on CLOCK_MONOTONIC, so its signal can come inside a system call. It is
 * therefore used only in a process whose waits are all either wrapped or restarted whole by the
 * kernel, and each wrapper pauses it. Context: signal, unless stated. */
#ifndef ARCPROF_SAMPLE_OFFBEAT_H
#define ARCPROF_SAMPLE_OFFBEAT_H

#include "sample/interrupted.h"
#include "sample/kernel_time.h"
#include "sample/posix_timer.h"

/* For each thread. */
struct offbeat {
    struct posix_timer timer; /* from its creation on, wrappers pause it */
    bool sampling;            /* it is armed or paused, and stands for the thread's user time */
    bool was_armed;           /* so no wrapper that began before its creation is left */
    bool unsuited;            /* the thread must not have it again */
    uint32_t pauses;          /* since its cost was last judged */
    uint32_t wakings;         /* in the wait that the thread is in */
    uint32_t ticks;           /* since its creation */
    uint64_t period_ns;
    uint64_t due_ns;               /* its next expiry, on CLOCK_MONOTONIC */
    uint64_t left_ns;              /* until that expiry, while it is paused */
    uint64_t rest_ns;              /* from that expiry to the end of its period */
    uint64_t read_ns;              /* when the last signal came, on CLOCK_MONOTONIC */
    uint64_t cpu_ns;               /* the thread's CPU clock at the last signal */
    uint64_t used_ns;              /* what that clock has gained since the timer's creation */
    int64_t owed_ns;               /* CPU time that no sample has shown yet */
    uint64_t ticked_ns, judged_ns; /* what the ticks have seen of the thread: now, and back then */
    uint64_t missed_ns;            /* CPU time that the timer could not sample rightly */
};

/* For each process. */
enum offbeat_verdict { OFFBEAT_UNDECIDED, OFFBEAT_SAFE, OFFBEAT_UNSAFE };

/* Sets what decides, once in each process that needs to know, whether the timer can do no harm.
 * Without this it is never used. `is_safe` runs in signal context. Context: normal. */
void offbeat_set_judge(bool (*is_safe)(void));

/* The judge calls the first before it looks at the program's handlers. From then on the second is
 * true, so that handlers which are set later are prepared for the timer. Context: hook. */
void offbeat_announce(void);
bool offbeat_is_possible(void);

/* Creates the current thread's timer, if that can do no harm. It is not armed yet, because the
 * thread may be on its way into a wait whose wrapper has not paused it. */
bool offbeat_create(struct offbeat *offbeat, uint64_t period_ns);
void offbeat_stop(struct offbeat *offbeat);

/* Whether the timer exists and waits to be armed. Context: hook. */
bool offbeat_is_unarmed(const struct offbeat *offbeat);

/* The caller knows that every wrapper on the thread's stack has paused the timer. */
void offbeat_arm(struct offbeat *offbeat);

/* Whether the current thread's wrappers must call the next two. Context: hook. */
bool offbeat_is_on(void);

/* These go around a call that may wait, and can nest. Context: hook. */
void offbeat_pause(void);
void offbeat_resume(void);

/* Context: hook. */
bool offbeat_sent(const struct offbeat *offbeat, const siginfo_t *info);

/* The user time that a signal of the timer stands for. A thread that stays asleep is left unarmed.
 */
uint64_t offbeat_read(struct offbeat *offbeat, enum interrupted state);

/* Notes the latest ticks. Returns the user time among them that the timer was not running for. */
uint64_t offbeat_note_ticks(struct offbeat *offbeat, struct kernel_time ticks, bool in_call);

/* Whether the thread is better off on the tick, by what has been noted. */
bool offbeat_must_end(const struct offbeat *offbeat);

#endif
