/* SPDX-License-Identifier: MIT */
/* Undoes the restart of a system call that a sample caused. */
#include "sample/restart.h"

#include <linux/futex.h>

#include "base/system.h"
#include "context.h"
#include "sample/sample_signal.h"

static THREAD_LOCAL struct pending_call noted;

/* The kernel restarts these after any handler, so their callers do not expect EINTR.
 * Context: signal. */
static bool is_always_restarted(const struct pending_call *call)
{
    const int operation = (int)call->second_argument & FUTEX_CMD_MASK;
    switch (call->number) {
    case SYS_futex:
        return operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET;
#ifdef SYS_fork
    case SYS_fork:
    case SYS_vfork:
#endif
    case SYS_clone:
    case SYS_clone3:
    case SYS_execve:
    case SYS_execveat:
    case SYS_ptrace:
    case SYS_rt_sigprocmask:
    case SYS_rt_sigreturn:
        return true;
    default:
        return false;
    }
}

/* Context: signal. */
static bool might_have_failed(const ucontext_t *context)
{
    const struct pending_call call = context_pending_call(context);
    return context_interrupted(context) == INTERRUPTED_ASLEEP && context_is_before_call(context) &&
           !is_always_restarted(&call);
}

void restart_note(ucontext_t *context)
{
    if (!might_have_failed(context))
        return;
    noted = context_pending_call(context);
    context_mark_restart(context);
}

/* Whether the first handler that the kernel will run for these signals has no SA_RESTART.
 * Context: signal. */
static bool first_handler_interrupts(signal_bits signals)
{
    for (; signals != 0; signals &= signals - 1) {
        struct kernel_action action = {0};
        SYSTEM(rt_sigaction, __builtin_ctzll(signals) + 1, NULL, &action, sizeof signals);
        if (action.handler != SIG_DFL && action.handler != SIG_IGN)
            return !(action.flags & SA_RESTART);
    }
    return false;
}

void restart_cancel_for_pending(ucontext_t *context)
{
    signal_bits pending = 0;
    if (might_have_failed(context) && SYSTEM(rt_sigpending, &pending, sizeof pending) == 0 &&
        first_handler_interrupts(pending & ~context->uc_sigmask.__val[0] & ~SAMPLE_SIGNAL_BIT))
        context_fail_call(context);
}

/* Nothing tells such a restart from a call that is just about to be made. So this is done only for
 * the waits whose callers must expect EINTR from a handler without SA_RESTART. */
void restart_note_unhandled(ucontext_t *context)
{
    switch (context_pending_call(context).number) {
    case SYS_read:
    case SYS_readv:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_accept:
    case SYS_accept4:
    case SYS_wait4:
    case SYS_waitid:
    case SYS_futex:
        restart_note(context);
    default:
        return;
    }
}

void restart_cancel(ucontext_t *context)
{
    const struct pending_call call = context_pending_call(context);
    if (call.pc != noted.pc || call.sp != noted.sp || call.number != noted.number ||
        !context_has_restart_mark(context))
        return;
    noted.pc = 0;
    context_fail_call(context);
}
