/* SPDX-License-Identifier: MIT */
/* Wraps syscall(), by which programs go round libc's other entries. Some reset every handler that
 * way after fork, which would end our sampling. Context: hook, for all. */
#include <errno.h>
#include <linux/prctl.h>
#include <linux/sched.h>
#include <unistd.h>

#include "format.h"
#include "host/masks.h"
#include "host/next.h"
#include "host/relay.h"
#include "host/waits.h"
#include "sample/sample_signal.h"
#include "sample/sandbox.h"
#include "start.h"
#include "state/process.h"
#include "state/thread_name.h"

/* gcc needs no telling. */
#if __has_attribute(musttail)
#define ALWAYS_JUMP __attribute__((musttail))
#else
#define ALWAYS_JUMP
#endif

static NOINLINE long exchange_action(const struct kernel_action *wanted,
                                     struct kernel_action *before)
{
    struct sigaction action = {0};
    if (wanted != NULL)
        action = (struct sigaction){.sa_handler = wanted->handler,
                                    .sa_flags = (int)wanted->flags,
                                    .sa_restorer = wanted->restorer,
                                    .sa_mask = {{wanted->mask}}};
    sample_signal_exchange_action(wanted != NULL ? &action : NULL, &action);
    if (before != NULL)
        *before = (struct kernel_action){action.sa_handler, (unsigned)action.sa_flags,
                                         action.sa_restorer, *bits_of(&action.sa_mask)};
    return 0;
}

static long with_errno(long result)
{
    if (system_failed(result))
        errno = (int)-result;
    return system_failed(result) ? -1 : result;
}

static NOINLINE long exchange_other_action(int number, const struct kernel_action *wanted,
                                           struct kernel_action *before)
{
    const long result = SYSTEM(rt_sigaction, number, wanted, before, sizeof(signal_bits));
    if (result == 0 && before != NULL) {
        struct sigaction old = {.sa_handler = before->handler, .sa_flags = (int)before->flags};
        relay_hide(number, &old);
        before->handler = old.sa_handler;
        before->flags = (unsigned)old.sa_flags;
    }
    if (result == 0 && wanted != NULL)
        relay_update(number);
    return with_errno(result);
}

static NOINLINE long set_name(const char *name)
{
    const long result = SYSTEM(prctl, PR_SET_NAME, name);
    if (result == 0 && !process_is_borrowed())
        thread_name_set(thread_name.given, name);
    return with_errno(result);
}

static int change_in_kernel(int how, const sigset_t *set, sigset_t *before)
{
    return (int)-SYSTEM(rt_sigprocmask, how, set, before, sizeof(signal_bits));
}

static NOINLINE long change_mask(int how, const sigset_t *set, sigset_t *before)
{
    return with_errno(-mask_change(change_in_kernel, how, set, before));
}

/* Whether the call makes a child with memory of its own, which returns on the same stack. */
static bool is_like_fork(long number, long first, long second)
{
#ifdef SYS_fork
    if (number == SYS_fork)
        return true;
#endif
    if (number == SYS_clone3 && first != 0 && second >= CLONE_ARGS_SIZE_VER0) {
        const struct clone_args *const arguments = (const void *)first;
        return !(arguments->flags & (CLONE_VM | CLONE_SETTLS)) && arguments->stack == 0;
    }
    return number == SYS_clone && !(first & (CLONE_VM | CLONE_SETTLS)) && second == 0;
}

/* With fixed parameters the last call is a jump, which clone and sigreturn depend on. */
long wrap_syscall(long number, long a, long b, long c, long d, long e, long f) __asm__("syscall");

EXPORT long wrap_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_rt_sigaction && (int)a == sample_signal && d == sizeof(signal_bits) &&
        sample_signal_is_installed() && !process_is_borrowed())
        return exchange_action((const void *)b, (void *)c);
    if (number == SYS_rt_sigaction && d == sizeof(signal_bits) && waits_need_care())
        return exchange_other_action((int)a, (const void *)b, (void *)c);
    if (number == SYS_prctl && (int)a == PR_SET_NAME)
        return set_name((const char *)b);
    /* An invalid `how` is a way to ask whether an address can be read, so it is not read here. */
    if (number == SYS_rt_sigprocmask && (unsigned)a <= SIG_SETMASK && d == sizeof(signal_bits))
        return change_mask((int)a, (const void *)b, (void *)c);
    if (number == SYS_prctl) {
        sandbox_note_prctl((int)a, (unsigned long)b, (unsigned long)c);
        timer_note_prctl((int)a);
    }
    if (number == SYS_seccomp)
        sandbox_note_seccomp((unsigned)a, (unsigned)b, (unsigned long)c);
    if (number == SYS_exit_group)
        finish_mark(FORMAT_STATE_EXIT, (int)a);
    __typeof__(wrap_syscall) *const real = (void *)NEXT(syscall);
    if (!system_wipes_on_fork && is_like_fork(number, a, b)) {
        const long child = real(number, a, b, c, d, e, f);
        if (child == 0)
            start_child();
        return child;
    }
    ALWAYS_JUMP return real(number, a, b, c, d, e, f);
}
