/* SPDX-License-Identifier: MIT */
/* Wraps what blocks signals and waits for them. Context: hook, since handlers call them. */
#include <errno.h>
#include <pthread.h>

#include "host/next.h"
#include "host/sigprof.h"
#include "process.h"
#include "sample/timer.h"

/* A vfork child must not change its parent's view, so its mask becomes the real one. */
static bool mask_is_real(void)
{
    if (!process_is_borrowed())
        return false;
    const int32_t pid = (int32_t)SYSTEM(getpid);
    if (sigprof_view.vfork_child != pid && sigprof_view.blocked)
        system_change_mask(SIG_BLOCK, SIGPROF_BIT);
    sigprof_view.vfork_child = pid;
    return true;
}

/* In a handler whose mask has SIGPROF, the block is real and ends with the handler. */
static bool blocked_by_handler(void)
{
    return !sigprof_view.blocked && (system_change_mask(SIG_BLOCK, 0) & SIGPROF_BIT);
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *before)
{
    const bool was_blocked = sigprof_view.blocked;
    const bool named = set != NULL && has_sigprof(set);
    if (!sigprof_is_installed() || (!was_blocked && !named) || mask_is_real() ||
        (how != SIG_UNBLOCK && blocked_by_handler()))
        return NEXT(pthread_sigmask)(how, set, before);

    sigset_t without;
    if (set != NULL) {
        if (how == SIG_SETMASK || (named && (how == SIG_BLOCK || how == SIG_UNBLOCK)))
            sigprof_view.blocked = named && how != SIG_UNBLOCK;
        without = *set;
        if (how != SIG_UNBLOCK)
            *bits_of(&without) &= ~SIGPROF_BIT;
    }
    const int error = NEXT(pthread_sigmask)(how, set != NULL ? &without : NULL, before);
    if (error == 0 && before != NULL && was_blocked)
        *bits_of(before) |= SIGPROF_BIT;
    /* A signal that is still pending comes straight back, and is held again. */
    sigprof_stop_holding();
    return error;
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *before)
{
    const int error = pthread_sigmask(how, set, before);
    if (error != 0)
        errno = error;
    return error != 0 ? -1 : 0;
}

EXPORT int sigsuspend(const sigset_t *mask)
{
    const bool was_blocked = sigprof_view.blocked;
    sigprof_view.blocked = was_blocked && has_sigprof(mask);
    const int result = NEXT(sigsuspend)(mask);
    sigprof_view.blocked = was_blocked;
    sigprof_stop_holding();
    return result;
}

/* One of ours is pending only inside a handler that blocks it. */
EXPORT int sigpending(sigset_t *set)
{
    const int result = NEXT(sigpending)(set);
    if (result == 0 && sigprof_is_installed() && !sigprof_view.holding && has_sigprof(set)) {
        siginfo_t info = {0};
        const signal_bits wanted = SIGPROF_BIT;
        const struct timespec no_wait = {0};
        if (SYSTEM(rt_sigtimedwait, &wanted, &info, &no_wait, sizeof wanted) != SIGPROF ||
            timer_sent(&info))
            *bits_of(set) &= ~SIGPROF_BIT;
        else
            SYSTEM(rt_tgsigqueueinfo, SYSTEM(getpid), SYSTEM(gettid), SIGPROF, &info);
    }
    return result;
}

EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    siginfo_t taken;
    int number;
    do
        number = NEXT(sigtimedwait)(set, &taken, timeout);
    while (number == SIGPROF && timer_sent(&taken));
    if (number > 0 && info != NULL)
        *info = taken;
    if (number == SIGPROF)
        sigprof_stop_holding();
    return number;
}

EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return sigtimedwait(set, info, NULL);
}

EXPORT int sigwait(const sigset_t *set, int *number)
{
    int taken;
    do
        taken = sigtimedwait(set, NULL, NULL);
    while (taken < 0 && errno == EINTR);
    if (taken < 0)
        return errno;
    *number = taken;
    return 0;
}
