/* SPDX-License-Identifier: MIT */
/* Enters the program's handlers that have no SA_RESTART. Context: hook, for all. */
#include "host/relay.h"

#include <pthread.h>
#include <sys/single_threaded.h>

#include "host/waits.h"
#include "sample/restart.h"
#include "start.h"
#include "state/linkage.h"
#include "state/process.h"
#include "state/thread.h"

/* These come from the thread's own instructions, so they never find it asleep. */
#define FAULTS                                                                                     \
    (SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGFPE) |          \
     SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGSYS))

/* Of these, one from the kernel or from kill is for the whole process. */
#define FOR_THE_PROCESS                                                                            \
    (SIGNAL_BIT(SIGHUP) | SIGNAL_BIT(SIGINT) | SIGNAL_BIT(SIGQUIT) | SIGNAL_BIT(SIGUSR1) |         \
     SIGNAL_BIT(SIGUSR2) | SIGNAL_BIT(SIGALRM) | SIGNAL_BIT(SIGTERM) | SIGNAL_BIT(SIGTSTP) |       \
     SIGNAL_BIT(SIGWINCH))

typedef void full_handler(int number, siginfo_t *info, void *context);

static struct {
    full_handler *handler;
    int flags;       /* the program's: the relay always needs SA_SIGINFO */
    bool was_passed; /* to the first thread, which has not had it yet */
    siginfo_t passed_info;
} relayed[NSIG] LARGE;

/* The process's first thread, and the signals that it has blocked. */
static const struct thread *first_thread;
static signal_bits first_thread_mask;

static bool in_first_thread(void)
{
    return thread_current->tid == process->pid;
}

void relay_note_mask(const sigset_t *mask)
{
    if (!waits_need_care() || !in_first_thread() || process_is_borrowed())
        return;
    STORE(first_thread_mask, mask != NULL ? mask->__val[0] : system_change_mask(SIG_BLOCK, 0));
    STORE(first_thread, thread_current);
}

/* The kernel gives a signal for the whole process to the first thread, if that has not blocked it.
 * But it passes over a thread that is taking a sample, whose wait would then go on. */
static bool belongs_to_first_thread(int number, const siginfo_t *info)
{
    const struct thread *const first = LOAD(first_thread);
    return (SIGNAL_BIT(number) & FOR_THE_PROCESS & ~LOAD(first_thread_mask)) &&
           (info->si_code == SI_KERNEL || info->si_code == SI_USER) &&
           !(relayed[number].flags & (int)SA_RESETHAND) && first != NULL &&
           LOAD(first->state) == THREAD_LIVE && first->tid == process->pid && !in_first_thread() &&
           !process_is_borrowed();
}

/* No thread may state another sender to a second one, so the details go by memory. */
static bool pass_to_first_thread(int number, const siginfo_t *info)
{
    relayed[number].passed_info = *info;
    STORE(relayed[number].was_passed, true);
    return SYSTEM(tgkill, process->pid, process->pid, number) == 0;
}

static void receive_passed(int number, siginfo_t *info, ucontext_t *context)
{
    if (!in_first_thread() || !EXCHANGE(relayed[number].was_passed, false) ||
        info->si_code != SI_TKILL)
        return;
    *info = relayed[number].passed_info;
    restart_note_unhandled(context);
}

/* A handler that takes one argument ignores the other two. */
static void relay(int number, siginfo_t *info, void *context)
{
    /* A handler that found this one without libc may call it with neither. */
    if (info != NULL && context != NULL) {
        if (belongs_to_first_thread(number, info) && pass_to_first_thread(number, info)) {
            /* A sleep or poll of this thread's then goes on, as it does after a sample. */
            sample_signal_view.woken_by_sample |=
                has_sample_signal(&((ucontext_t *)context)->uc_sigmask);
            return;
        }
        receive_passed(number, info, context);
        restart_cancel(context);
    }
    LOAD(relayed[number].handler)(number, info, context);
}

sighandler_t relay_hide_handler(int number, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler};
    relay_hide(number, &action);
    return action.sa_handler;
}

void relay_hide(int number, struct sigaction *action)
{
    if (action == NULL || action->sa_sigaction != relay)
        return;
    action->sa_sigaction = LOAD(relayed[number].handler);
    if (!(relayed[number].flags & SA_SIGINFO))
        action->sa_flags &= ~SA_SIGINFO;
}

void relay_update(int number)
{
    if (!timer_interrupts_calls() || number < 1 || number >= NSIG ||
        (SIGNAL_BIT(number) & (FAULTS | SAMPLE_SIGNAL_BIT)) || process_is_borrowed())
        return;
    const int saved_errno = errno;
    struct sigaction action;
    if (NEXT(sigaction)(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
        action.sa_handler != SIG_IGN) {
        const bool needed = !(action.sa_flags & SA_RESTART), present = action.sa_sigaction == relay;
        relay_hide(number, &action);
        if (needed) {
            relayed[number].flags = action.sa_flags;
            STORE(relayed[number].handler, action.sa_sigaction);
            action.sa_sigaction = relay;
            action.sa_flags |= SA_SIGINFO;
        }
        if (needed != present)
            NEXT(sigaction)(number, &action, NULL);
    }
    errno = saved_errno;
}

static bool lacks_relay(int number)
{
    struct sigaction action;
    return !(SIGNAL_BIT(number) & FAULTS) && NEXT(sigaction)(number, NULL, &action) == 0 &&
           action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
           !(action.sa_flags & SA_RESTART) && action.sa_sigaction != relay;
}

/* With other threads, the relay could overwrite an action that one of them has just set. */
bool relay_catch_up(void)
{
    const int saved_errno = errno;
    bool complete = true;
    for (int number = 1; number < NSIG && complete; number++) {
        if (__libc_single_threaded)
            relay_update(number);
        complete = !lacks_relay(number);
    }
    errno = saved_errno;
    return complete;
}

sighandler_t relay_after(int number, sighandler_t before)
{
    before = relay_hide_handler(number, before);
    relay_update(number);
    return before;
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

EXPORT int siginterrupt(int number, int interrupts)
{
    const int result = NEXT(siginterrupt)(number, interrupts);
    relay_update(number);
    return result;
}

static void note_current_mask(void)
{
    relay_note_mask(NULL);
}

/* A library's constructor may have set handlers before the clock was known. This constructor may
 * run before the one that starts the runtime, so it does that too. Context: normal. */
__attribute__((constructor)) static void begin_relaying(void)
{
    linkage_libc_is_up();
    start_completely();
    if (!waits_need_care())
        return;
    note_current_mask();
    pthread_atfork(NULL, NULL, note_current_mask);
    for (int number = 1; number < NSIG; number++)
        relay_update(number);
}
