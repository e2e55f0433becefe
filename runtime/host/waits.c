/* SPDX-License-Identifier: MIT */
/* Keeps the wall clock's signal from cutting waits short. Context: hook, for all. */
#include "host/waits.h"

#include <errno.h>

#include "host/sigprof.h"
#include "thread.h"

/* The two that libc uses to cancel threads and change their ids, and never lets a program block. */
#define LIBC_SIGNALS (SIGNAL_BIT(32) | SIGNAL_BIT(33))

/* About a century, which still fits in nanoseconds. */
#define LONGEST_SECONDS (UINT64_C(1) << 32)

uint64_t wait_deadline(const struct timespec *timeout)
{
    if (timeout == NULL || (uint64_t)timeout->tv_sec > LONGEST_SECONDS)
        return WAIT_FOREVER;
    return system_clock_ns(CLOCK_MONOTONIC) + ns_of(*timeout);
}

struct timespec *wait_time_left(uint64_t deadline_ns, struct timespec *left)
{
    const uint64_t now_ns = system_clock_ns(CLOCK_MONOTONIC);
    *left = timespec_of(deadline_ns > now_ns ? deadline_ns - now_ns : 0);
    return deadline_ns != WAIT_FOREVER ? left : NULL;
}

bool wait_timeout_is_valid(const struct timespec *timeout)
{
    return timeout == NULL || (timeout->tv_sec >= 0 && (uint64_t)timeout->tv_nsec < NS_PER_SECOND);
}

static void set_waiting_in(const void *function)
{
    if (thread_is_adopted(thread_current))
        thread_current->waiting_in = (uintptr_t)function;
}

/* Between two tries all signals are blocked, so none of the program's can run unnoticed there and
 * leave it waiting for a wake-up that has been and gone. */
int wait_through_samples(const void *function, masked_wait *wait, void *argument,
                         uint64_t deadline_ns, const sigset_t *mask)
{
    const signal_bits before = system_change_mask(SIG_BLOCK, ~LIBC_SIGNALS);
    sigset_t during = {{mask != NULL ? mask->__val[0] : before}};
    if (sigprof_view.blocked && !(before & SIGPROF_BIT))
        *bits_of(&during) &= ~SIGPROF_BIT;
    const int saved_errno = errno;
    int result;
    do {
        struct timespec left;
        errno = saved_errno;
        sigprof_view.woken_by_sample = false;
        set_waiting_in(function);
        result = wait(argument, wait_time_left(deadline_ns, &left), &during);
    } while (result < 0 && errno == EINTR && sigprof_view.woken_by_sample);
    /* If this runs in a handler that interrupted such a wait, that one must not be repeated. */
    sigprof_view.woken_by_sample = false;
    system_change_mask(SIG_SETMASK, before);
    set_waiting_in(NULL);
    return result;
}

bool wait_begin(const void *function)
{
    if (system_change_mask(SIG_BLOCK, SIGPROF_BIT) & SIGPROF_BIT)
        return false;
    set_waiting_in(function);
    return true;
}

void wait_end(bool began)
{
    if (!began)
        return;
    system_change_mask(SIG_UNBLOCK, SIGPROF_BIT);
    set_waiting_in(NULL);
}
