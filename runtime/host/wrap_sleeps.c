/* SPDX-License-Identifier: MIT */
/* Wraps the sleeps and the waits for descriptors: see waits.h.
 * Context: hook, since handlers call them. */
#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/select.h>
#include <threads.h>
#include <unistd.h>

#include "host/waits.h"

enum { NS_PER_MS = 1000000, NS_PER_US = 1000 };

int __poll_chk(struct pollfd *fds, nfds_t count, int timeout_ms, size_t size);
int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                const sigset_t *mask, size_t size);

/* With any clock, a sample can be delivered ahead of the signal that ended a wait. The sample's
 * return puts the old mask back, so the program would get EINTR before its handler had run. */
static bool masked_wait_needs_care(const sigset_t *mask)
{
    return waits_need_care() || mask != NULL;
}

static uint64_t deadline_after_ms(int timeout_ms)
{
    const struct timespec timeout = timespec_of((uint64_t)timeout_ms * NS_PER_MS);
    return wait_deadline(timeout_ms < 0 ? NULL : &timeout);
}

struct poll_set {
    struct pollfd *fds;
    nfds_t count;
};

static int poll_once(void *argument, const struct timespec *timeout, const sigset_t *mask)
{
    const struct poll_set *const set = argument;
    return NEXT(ppoll)(set->fds, set->count, timeout, mask);
}

EXPORT int poll(struct pollfd *fds, nfds_t count, int timeout_ms)
{
    __typeof__(poll) *const real = NEXT(poll);
    if (!waits_need_care())
        RETURN_UNDISTURBED(real(fds, count, timeout_ms));
    return wait_through_samples(real, poll_once, &(struct poll_set){fds, count},
                                deadline_after_ms(timeout_ms), NULL);
}

EXPORT int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                 const sigset_t *mask)
{
    __typeof__(ppoll) *const real = NEXT(ppoll);
    if (!masked_wait_needs_care(mask) || !wait_timeout_is_valid(timeout))
        RETURN_UNDISTURBED(real(fds, count, timeout, mask));
    return wait_through_samples(real, poll_once, &(struct poll_set){fds, count},
                                wait_deadline(timeout), mask);
}

EXPORT int __poll_chk(struct pollfd *fds, nfds_t count, int timeout_ms, size_t size)
{
    return size / sizeof *fds < count ? NEXT(__poll_chk)(fds, count, timeout_ms, size)
                                      : poll(fds, count, timeout_ms);
}

EXPORT int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                       const sigset_t *mask, size_t size)
{
    return size / sizeof *fds < count ? NEXT(__ppoll_chk)(fds, count, timeout, mask, size)
                                      : ppoll(fds, count, timeout, mask);
}

struct select_set {
    int count;
    fd_set *readable, *writable, *exceptional;
};

/* An interrupted call leaves the sets as they were. */
static int select_once(void *argument, const struct timespec *timeout, const sigset_t *mask)
{
    const struct select_set *const set = argument;
    return NEXT(pselect)(set->count, set->readable, set->writable, set->exceptional, timeout, mask);
}

EXPORT int select(int count, fd_set *readable, fd_set *writable, fd_set *exceptional,
                  struct timeval *timeout)
{
    __typeof__(select) *const real = NEXT(select);
    if (!waits_need_care() || (timeout != NULL && (timeout->tv_sec < 0 || timeout->tv_usec < 0)))
        RETURN_UNDISTURBED(real(count, readable, writable, exceptional, timeout));
    struct timespec left = {0};
    if (timeout != NULL)
        left = (struct timespec){timeout->tv_sec, timeout->tv_usec * NS_PER_US};
    const uint64_t deadline_ns = wait_deadline(timeout != NULL ? &left : NULL);
    struct select_set set = {count, readable, writable, exceptional};
    const int result = wait_through_samples(real, select_once, &set, deadline_ns, NULL);
    if (timeout != NULL && wait_time_left(deadline_ns, &left) != NULL)
        *timeout = (struct timeval){left.tv_sec, left.tv_nsec / NS_PER_US};
    return result;
}

EXPORT int pselect(int count, fd_set *readable, fd_set *writable, fd_set *exceptional,
                   const struct timespec *timeout, const sigset_t *mask)
{
    __typeof__(pselect) *const real = NEXT(pselect);
    if (!masked_wait_needs_care(mask) || !wait_timeout_is_valid(timeout))
        RETURN_UNDISTURBED(real(count, readable, writable, exceptional, timeout, mask));
    struct select_set set = {count, readable, writable, exceptional};
    return wait_through_samples(real, select_once, &set, wait_deadline(timeout), mask);
}

struct epoll_set {
    int fd;
    struct epoll_event *events;
    int capacity;
};

static int epoll_once(void *argument, const struct timespec *timeout, const sigset_t *mask)
{
    const struct epoll_set *const set = argument;
    const int timeout_ms =
        timeout != NULL ? (int)((ns_of(*timeout) + NS_PER_MS - 1) / NS_PER_MS) : -1;
    return NEXT(epoll_pwait)(set->fd, set->events, set->capacity, timeout_ms, mask);
}

static int epoll_once_exactly(void *argument, const struct timespec *timeout, const sigset_t *mask)
{
    const struct epoll_set *const set = argument;
    return NEXT(epoll_pwait2)(set->fd, set->events, set->capacity, timeout, mask);
}

EXPORT int epoll_wait(int fd, struct epoll_event *events, int capacity, int timeout_ms)
{
    __typeof__(epoll_wait) *const real = NEXT(epoll_wait);
    if (!waits_need_care())
        RETURN_UNDISTURBED(real(fd, events, capacity, timeout_ms));
    return wait_through_samples(real, epoll_once, &(struct epoll_set){fd, events, capacity},
                                deadline_after_ms(timeout_ms), NULL);
}

EXPORT int epoll_pwait(int fd, struct epoll_event *events, int capacity, int timeout_ms,
                       const sigset_t *mask)
{
    __typeof__(epoll_pwait) *const real = NEXT(epoll_pwait);
    if (!masked_wait_needs_care(mask))
        RETURN_UNDISTURBED(real(fd, events, capacity, timeout_ms, mask));
    return wait_through_samples(real, epoll_once, &(struct epoll_set){fd, events, capacity},
                                deadline_after_ms(timeout_ms), mask);
}

EXPORT int epoll_pwait2(int fd, struct epoll_event *events, int capacity,
                        const struct timespec *timeout, const sigset_t *mask)
{
    __typeof__(epoll_pwait2) *const real = NEXT(epoll_pwait2);
    if (!masked_wait_needs_care(mask) || !wait_timeout_is_valid(timeout))
        RETURN_UNDISTURBED(real(fd, events, capacity, timeout, mask));
    return wait_through_samples(real, epoll_once_exactly, &(struct epoll_set){fd, events, capacity},
                                wait_deadline(timeout), mask);
}

/* Returns 0, or -1 with errno set and the rest in `left`, which may be NULL. */
static int sleep_for(const void *function, struct timespec length, struct timespec *left)
{
    const uint64_t deadline_ns = wait_deadline(&length);
    const int result =
        wait_through_samples(function, poll_once, &(struct poll_set){0}, deadline_ns, NULL);
    if (result < 0 && left != NULL && wait_time_left(deadline_ns, left) == NULL)
        *left = length;
    return result;
}

static bool sleep_needs_care(const struct timespec *length)
{
    return waits_need_care() && length != NULL && wait_timeout_is_valid(length);
}

EXPORT int nanosleep(const struct timespec *length, struct timespec *left)
{
    __typeof__(nanosleep) *const real = NEXT(nanosleep);
    if (!sleep_needs_care(length))
        RETURN_UNDISTURBED(real(length, left));
    return sleep_for(real, *length, left);
}

EXPORT int thrd_sleep(const struct timespec *length, struct timespec *left)
{
    __typeof__(thrd_sleep) *const real = NEXT(thrd_sleep);
    if (!sleep_needs_care(length))
        RETURN_UNDISTURBED(real(length, left));
    return sleep_for(real, *length, left);
}

struct clock_time {
    clockid_t clock;
    uint64_t ns;
};

/* The clock may be set, or count CPU time, so it is read again after each stretch. */
static int sleep_in_stretches(void *argument, const struct timespec *no_timeout,
                              const sigset_t *mask)
{
    (void)no_timeout;
    const struct clock_time *const end = argument;
    for (uint64_t now_ns; (now_ns = system_clock_ns(end->clock)) < end->ns;) {
        const struct timespec stretch = timespec_of(MIN(end->ns - now_ns, NS_PER_SECOND));
        if (NEXT(ppoll)(NULL, 0, &stretch, mask) < 0)
            return -1;
    }
    return 0;
}

static int sleep_until(const void *function, clockid_t clock, uint64_t end_ns)
{
    struct clock_time end = {clock, end_ns};
    return wait_through_samples(function, sleep_in_stretches, &end, WAIT_FOREVER, NULL) < 0 ? errno
                                                                                            : 0;
}

EXPORT int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                           struct timespec *left)
{
    __typeof__(clock_nanosleep) *const real = NEXT(clock_nanosleep);
    if (!sleep_needs_care(time))
        RETURN_UNDISTURBED(real(clock, flags, time, left));
    /* A sleep that is already over only checks the clock. */
    int error = real(clock, TIMER_ABSTIME, &(struct timespec){0}, NULL);
    if (error != 0 && error != EINTR)
        return error;
    const int saved_errno = errno;
    if (flags & TIMER_ABSTIME)
        error = sleep_until(real, clock,
                            wait_deadline(time) != WAIT_FOREVER ? ns_of(*time) : WAIT_FOREVER);
    else
        error = sleep_for(real, *time, left) < 0 ? errno : 0;
    errno = saved_errno;
    return error;
}

EXPORT int usleep(useconds_t length_us)
{
    __typeof__(usleep) *const real = NEXT(usleep);
    if (!waits_need_care())
        RETURN_UNDISTURBED(real(length_us));
    return sleep_for(real, timespec_of((uint64_t)length_us * NS_PER_US), NULL);
}

EXPORT unsigned sleep(unsigned seconds)
{
    __typeof__(sleep) *const real = NEXT(sleep);
    if (!waits_need_care())
        RETURN_UNDISTURBED(real(seconds));
    struct timespec left = {0};
    sleep_for(real, (struct timespec){.tv_sec = seconds}, &left);
    return (unsigned)left.tv_sec;
}

EXPORT int pause(void)
{
    __typeof__(pause) *const real = NEXT(pause);
    if (!waits_need_care())
        RETURN_UNDISTURBED(real());
    return wait_through_samples(real, poll_once, &(struct poll_set){0}, WAIT_FOREVER, NULL);
}
