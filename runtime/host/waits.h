/* SPDX-License-Identifier: MIT */
/* The signals of the wall clock and the offbeat timer also reach sleeping threads. These keep them
 * from cutting short the waits that SA_RESTART does not restart. Context: hook, for all. */
#ifndef ARCPROF_HOST_WAITS_H
#define ARCPROF_HOST_WAITS_H

#include <errno.h>
#include <signal.h>

#include "base/system.h"
#include "host/next.h"
#include "sample/sample_signal.h"
#include "sample/timer.h"

#define WAIT_FOREVER UINT64_MAX

/* Every wrapper of a wait asks this first. */
static inline bool waits_need_care(void)
{
    timer_before_wait();
    return timer_clock() == FORMAT_CLOCK_WALL;
}

/* Makes a call that needs no other care, with the offbeat timer paused. In a thread that has no
 * such timer, a wrapper that returns this still only jumps on. */
#define RETURN_UNDISTURBED(call)                                                                   \
    do {                                                                                           \
        if (!offbeat_is_on())                                                                      \
            return call;                                                                           \
        offbeat_pause();                                                                           \
        const __typeof__(call) result_ = call;                                                     \
        offbeat_resume();                                                                          \
        return result_;                                                                            \
    } while (0)

/* The time on CLOCK_MONOTONIC at which a timeout ends; WAIT_FOREVER for NULL. */
uint64_t wait_deadline(const struct timespec *timeout);

/* The time left, stored in `left`; NULL for WAIT_FOREVER. */
struct timespec *wait_time_left(uint64_t deadline_ns, struct timespec *left);

bool wait_timeout_is_valid(const struct timespec *timeout);

/* A wait such as ppoll, which sets the signal mask as it starts. */
typedef int masked_wait(void *argument, const struct timespec *timeout, const sigset_t *mask);

/* Repeats `wait` for as long as only samples interrupt it, so the thread is sampled as it waits.
 * `mask` may be NULL. The samples go to `function`, which the program called. */
int wait_through_samples(const void *function, masked_wait *wait, void *argument,
                         uint64_t deadline_ns, const sigset_t *mask);

/* For any other wait: holds samples back while it lasts. They go to `function` at its end. The
 * first returns false where they are held back already, and then the second is not called. */
bool wait_hold_samples(const void *function);
void wait_release_samples(const void *function);

/* As sigtimedwait, but a sample does not end it. */
int wait_for_signal(const sigset_t *set, siginfo_t *taken, const struct timespec *timeout);

/* Undoes what a wait has changed, when a handler leaves it by a jump. `loads_mask` says whether the
 * jump puts back a signal mask. */
void wait_abandon(bool loads_mask);

/* The program's view of its mask while sigsuspend lasts, which wait_abandon also ends. */
bool wait_begin_suspension(const sigset_t *mask);
void wait_end_suspension(bool was_blocked);

/* What sample_signal_expose has done for a call of system, which wait_abandon then takes back. */
void wait_note_exposure(unsigned exposed);

/* Has a cancellation or an exception that passes the enclosing function call wait_abandon. The
 * cleanup attribute would do the same, but needs libgcc_s. */
#ifdef __GCC_HAVE_DWARF2_CFI_ASM
#define ABANDON_WHEN_UNWOUND() __asm__ volatile(".cfi_personality 0x1b, wait_personality")
#else
#define ABANDON_WHEN_UNWOUND() (void)0
#endif

/* Defines a wrapper that holds samples back where `needed`. Otherwise it only jumps on. */
#define HELD_BACK(type, name, parameters, arguments, needed)                                       \
    EXPORT type name parameters                                                                    \
    {                                                                                              \
        __typeof__(name) *const real = NEXT(name);                                                 \
        if (!waits_need_care() || !(needed) || !wait_hold_samples(real))                           \
            RETURN_UNDISTURBED(real arguments);                                                    \
        ABANDON_WHEN_UNWOUND();                                                                    \
        const type result = real arguments;                                                        \
        wait_release_samples(real);                                                                \
        return result;                                                                             \
    }

#endif
