/* SPDX-License-Identifier: MIT */
/* The wall clock's signal also reaches sleeping threads. These keep it from cutting short the waits
 * that SA_RESTART does not restart. Context: hook, for all. */
#ifndef ARCPROF_HOST_WAITS_H
#define ARCPROF_HOST_WAITS_H

#include <errno.h>
#include <signal.h>

#include "base/system.h"
#include "host/next.h"
#include "host/sigprof.h"
#include "sample/timer.h"

#define WAIT_FOREVER UINT64_MAX

static inline bool waits_need_care(void)
{
    return timer_clock() == FORMAT_CLOCK_WALL;
}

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

/* With any clock, a sample may be pending where SIGPROF is really blocked, as in a handler. It ends
 * a wait that sets its own mask as that begins, so the wait is made again. */
#define PAST_LATE_SAMPLE(wait)                                                                     \
    ({                                                                                             \
        const int errno_ = errno;                                                                  \
        sigprof_view.woken_by_sample = false;                                                      \
        int result_;                                                                               \
        while ((result_ = (wait)) < 0 && errno == EINTR &&                                         \
               EXCHANGE(sigprof_view.woken_by_sample, false))                                      \
            errno = errno_;                                                                        \
        result_;                                                                                   \
    })

/* For any other wait: holds samples back while it lasts. They go to `function` at its end. */
bool wait_begin(const void *function);
void wait_end(bool began);

/* Defines a wrapper that holds samples back where `needed`. Otherwise it only jumps on. */
#define HELD_BACK(type, name, parameters, arguments, needed)                                       \
    EXPORT type name parameters                                                                    \
    {                                                                                              \
        __typeof__(name) *const real = NEXT(name);                                                 \
        if (!waits_need_care() || !(needed))                                                       \
            return real arguments;                                                                 \
        const bool began = wait_begin(real);                                                       \
        const type result = real arguments;                                                        \
        wait_end(began);                                                                           \
        return result;                                                                             \
    }

#endif
