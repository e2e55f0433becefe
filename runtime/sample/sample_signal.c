/* SPDX-License-Identifier: MIT */
/* The sample signal stays ours and unblocked. */
#include "sample/sample_signal.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/single_threaded.h>

#include "record/recording.h"
#include "sample/redelivery.h"
#include "sample/restart.h"
#include "sample/sampler.h"
#include "sample/state.h"
#include "sample/waiting.h"

enum { HANDLER_STACK_USE = 512 };
enum { EXPOSED_MASK = 1, EXPOSED_IGNORING = 2 };

/* libc's own, whoever wraps sigaction. */
int __sigaction(int signal, const struct sigaction *action, struct sigaction *before);

THREAD_LOCAL struct sample_signal_view sample_signal_view;

static bool installed, pinned, standing_aside;
static size_t signal_frame_size;

/* A handler reads the newest while a later one is being written. */
static struct sigaction actions[8];
static uint32_t newest_action, actions_begun;

/* Context: hook. */
static const struct sigaction *program_action(void)
{
    return &actions[LOAD(newest_action)];
}

static bool install_handler(struct sigaction *before);

/* Context: hook. */
static bool has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* A handler without SA_RESTART is meant to interrupt calls. Our own signal then would too, if it
 * could reach a thread inside one. Context: hook. */
static int restart_flag(const struct sigaction *action)
{
    const bool its_choice = has_handler(action) && !timer_interrupts_calls();
    return its_choice ? action->sa_flags & SA_RESTART : SA_RESTART;
}

/* Whether this is the handler of a runtime that changes masks and signal stacks by raw system
 * calls, as Go's does. Such a runtime blocks everything in its handlers, and runs them on whichever
 * signal stack the kernel reports. Context: hook. */
static bool manages_own_signals(const struct sigaction *action)
{
    const signal_bits standard = (SIGNAL_BIT(32) - 1) & ~SIGNAL_BIT(SIGKILL) & ~SIGNAL_BIT(SIGSTOP);
    return has_handler(action) && (action->sa_flags & SA_ONSTACK) &&
           (action->sa_mask.__val[0] & standard) == standard;
}

void sample_signal_exchange_action(const struct sigaction *action, struct sigaction *before)
{
    const struct sigaction old = *program_action();
    if (action != NULL) {
        const uint32_t slot = (FETCH_ADD(actions_begun, 1) + 1) % LENGTH_OF(actions);
        actions[slot] = *action;
        STORE(newest_action, slot);
        if (restart_flag(action) != restart_flag(&old))
            install_handler(NULL);
        /* Sampling could not move to SIGPROF. The kernel drops a signal for a thread in which a
         * sample is pending, and a program that preempts its threads so, as Go does, would hang. */
        if (sample_signal == SIGURG && has_handler(action))
            sample_signal_stand_aside(FORMAT_FLAG_SIGNAL_TAKEN);
    }
    if (before != NULL)
        *before = old;
}

/* The kernel lets a thread state any sender, as long as it names itself as the target. */
void sample_signal_put_back(const siginfo_t *info)
{
    SYSTEM(rt_tgsigqueueinfo, SYSTEM(getpid), SYSTEM(gettid), sample_signal, info);
}

/* Takes pending signals off the queue, up to the first that is the program's. False if there was
 * none of those. Context: hook. */
static bool take_programs_signal(siginfo_t *info)
{
    const signal_bits wanted = SAMPLE_SIGNAL_BIT;
    const struct timespec no_wait = {0};
    do {
        if (SYSTEM(rt_sigtimedwait, &wanted, info, &no_wait, sizeof wanted) != sample_signal)
            return false;
    } while (timer_sent(info));
    return true;
}

bool sample_signal_discard_ours(void)
{
    siginfo_t info = {0};
    if (!take_programs_signal(&info))
        return false;
    sample_signal_put_back(&info);
    return true;
}

/* Context: the handler. */
static void send_again(const siginfo_t *info)
{
    if (info->si_code == SI_TKILL)
        sample_signal_put_back(info);
    else if (SYSTEM(rt_sigqueueinfo, SYSTEM(gettid), sample_signal, info) < 0)
        SYSTEM(kill, SYSTEM(getpid), sample_signal);
}

/* The program has it blocked, so it must stay pending or go to another thread. That takes a real
 * block, during which this thread cannot be sampled. Context: the handler. */
static void hold(const siginfo_t *info, ucontext_t *context)
{
    *bits_of(&context->uc_sigmask) |= SAMPLE_SIGNAL_BIT;
    if (sample_of(thread_current)->timer.running && !process_is_borrowed()) {
        timer_stop(&sample_of(thread_current)->timer);
        recording_count_loss(FORMAT_LOST_TIMERS, !sample_signal_view.ever_held);
        sample_signal_view.ever_held = true;
    }
    sample_signal_view.holding = true;
    /* The kernel would drop the signal if a last sample were still pending. */
    siginfo_t next = {0};
    const bool has_next = take_programs_signal(&next);
    send_again(info);
    if (has_next)
        send_again(&next);
}

/* Context: the handler. */
static void set_real_disposition(sighandler_t disposition)
{
    __sigaction(sample_signal, &(struct sigaction){.sa_handler = disposition}, NULL);
}

/* Whether the program has set no signal stack in this thread. Context: the handler. */
static bool has_only_our_stack(const ucontext_t *context)
{
    return context->uc_stack.ss_sp == thread_signal_stack().ss_sp &&
           sample_signal_view.hidden_stack.ss_size == 0;
}

/* Whether the program's handler would not have run on the signal stack. Context: the handler. */
static bool is_on_wrong_stack(const struct sigaction *action, const ucontext_t *context)
{
    const stack_t *const stack = &context->uc_stack;
    return (uintptr_t)context - (uintptr_t)stack->ss_sp < stack->ss_size &&
           (has_only_our_stack(context) || !(action->sa_flags & SA_ONSTACK));
}

/* Context: the handler, which here becomes the program's. */
static NOINLINE void pass_on(siginfo_t *info, ucontext_t *context, bool may_move)
{
    const struct sigaction action = *program_action();
    /* The thread's mask is the real one then, and our signal stack has become the runtime's. */
    const bool self_managed = manages_own_signals(&action) && has_only_our_stack(context);
    /* Where the mask to return to blocks it, a call such as ppoll has unblocked it for now: for
     * the program, unless the wait's wrapper says that it did so for samples alone. */
    const bool ends_wait = has_sample_signal(&context->uc_sigmask);
    const bool held =
        sample_signal_view.blocked && !self_managed && (!ends_wait || waiting.admits_only_samples);
    if (held)
        hold(info, context);
    if (held || action.sa_handler == SIG_IGN ||
        (action.sa_handler == SIG_DFL && sample_signal == SIGURG)) {
        sample_signal_view.woken_by_sample |= ends_wait;
        return;
    }
    if (action.sa_handler == SIG_DFL) {
        set_real_disposition(SIG_DFL);
        SYSTEM(tgkill, SYSTEM(getpid), SYSTEM(gettid), sample_signal);
        system_change_mask(SIG_UNBLOCK, SAMPLE_SIGNAL_BIT);
        return;
    }
    if (may_move && !self_managed && is_on_wrong_stack(&action, context) &&
        redelivery_begin(info, context))
        return;
    if (restart_flag(&action) && !(action.sa_flags & SA_RESTART)) {
        restart_note(context);
        restart_cancel(context);
    }
    if (action.sa_flags & SA_RESETHAND)
        sample_signal_exchange_action(&(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    system_change_mask(SIG_SETMASK, *bits_of(&context->uc_sigmask) | action.sa_mask.__val[0] |
                                        (action.sa_flags & SA_NODEFER ? 0 : SAMPLE_SIGNAL_BIT));
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(sample_signal, info, context);
    else
        action.sa_handler(sample_signal);
}

/* Context: the handler, with all signals blocked. */
static void on_sample_signal(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    const bool redelivered = redelivery_end(info, context);
    if (redelivered || !timer_sent(info)) {
        sample_signal_view.programs_signals++;
        pass_on(info, context, !redelivered);
        return;
    }
    sample_signal_view.samples++;
    /* A mask to return to that blocks this signal was saved by a wait such as ppoll. If one of the
     * program's handlers had ended that wait first, it would be that handler's mask instead. */
    if (has_sample_signal(&((ucontext_t *)context)->uc_sigmask))
        sample_signal_view.woken_by_sample = true;
    if (LOAD(standing_aside))
        timer_stop(&sample_of(thread_current)->timer);
    else
        sampler_take(info, context);
}

/* Context: hook. */
static bool install_handler(struct sigaction *before)
{
    struct sigaction ours = {.sa_sigaction = on_sample_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | restart_flag(program_action())};
    memset(&ours.sa_mask, 0xff, sizeof ours.sa_mask);
    return __sigaction(sample_signal, &ours, before) == 0;
}

bool sample_signal_fits_on(const stack_t *stack)
{
    return !(stack->ss_flags & SS_DISABLE) &&
           stack->ss_size >= signal_frame_size + HANDLER_STACK_USE;
}

/* Context: hook. */
static void prepare_thread(signal_bits *mask)
{
    stack_t now = {.ss_flags = SS_DISABLE};
    SYSTEM(sigaltstack, NULL, &now);
    if (!sample_signal_fits_on(&now)) {
        const stack_t ours = thread_signal_stack();
        if (SYSTEM(sigaltstack, &ours, NULL) == 0 && !(now.ss_flags & SS_DISABLE))
            sample_signal_view.hidden_stack = now;
    }
    /* A forked child keeps its parent's view, though not its pending signal. Any other real block
     * there is a handler's or a library's, and will be ended behind our back. */
    if (sample_signal_view.known && !sample_signal_view.holding)
        return;
    sample_signal_view.known = true;
    sample_signal_view.holding = false;
    sample_signal_view.blocked |= (*mask & SAMPLE_SIGNAL_BIT) != 0;
    *mask &= ~SAMPLE_SIGNAL_BIT;
}

void sample_signal_install(void)
{
    /* Kernels that do not state the size have no frame larger than this. */
    const size_t stated = getauxval(AT_MINSIGSTKSZ);
    signal_frame_size = stated != 0 ? stated : 5 * KB;
    if (LOAD(standing_aside))
        return;
    signal_bits mask = system_block_signals();
    struct sigaction found;
    if (__sigaction(SIGURG, NULL, &found) == 0 && has_handler(&found))
        sample_signal = SIGPROF;
    if (install_handler(&actions[0])) {
        prepare_thread(&mask);
        STORE(installed, true);
    }
    system_change_mask(SIG_SETMASK, mask);
}

bool sample_signal_is_installed(void)
{
    return LOAD(installed);
}

void sample_signal_start_timer(void)
{
    if (LOAD(standing_aside))
        return;
    if ((!sample_signal_is_installed() || !timer_start(&sample_of(thread_current)->timer)) &&
        recording_header() != NULL)
        recording_count_loss(FORMAT_LOST_TIMERS, 1);
}

void sample_signal_adopt_thread(signal_bits *mask)
{
    if (!sample_signal_is_installed())
        return;
    prepare_thread(mask);
    sample_signal_start_timer();
}

/* Context: signal. */
static void restart_timer(void *unused)
{
    (void)unused;
    if (thread_current->state == THREAD_LIVE)
        sample_signal_start_timer();
}

/* Context: signal. */
static void stop_timer(void *unused)
{
    (void)unused;
    timer_stop(&sample_of(thread_current)->timer);
}

/* With other threads alive, their masks and timers could not be changed from here. */
void sample_signal_make_way(int number)
{
    if (number != SIGURG || sample_signal != SIGURG || !sample_signal_is_installed() ||
        LOAD(pinned) || !__libc_single_threaded || sample_signal_view.holding ||
        process_is_borrowed())
        return;
    signal_bits mask = system_block_signals();
    if (guarded_call(stop_timer, NULL)) {
        sample_signal_discard_ours();
        __sigaction(SIGURG, program_action(), NULL);
        if (sample_signal_view.blocked)
            mask |= SIGNAL_BIT(SIGURG);

        sample_signal = SIGPROF;
        sample_signal_view.blocked = (mask & SAMPLE_SIGNAL_BIT) != 0;
        mask &= ~SAMPLE_SIGNAL_BIT;
        __sigaction(SIGPROF, NULL, &actions[newest_action]);
        install_handler(NULL);
        guarded_call(restart_timer, NULL);
    }
    system_change_mask(SIG_SETMASK, mask);
}

void sample_signal_pin(void)
{
    STORE(pinned, true);
}

/* Each other thread stops its own timer, at its next sample. */
void sample_signal_stand_aside(uint32_t reason)
{
    STORE(standing_aside, true);
    recording_set_flag(reason);
    guarded_call(stop_timer, NULL);
}

void sample_signal_check_handler(void)
{
    struct sigaction now;
    if (__sigaction(sample_signal, NULL, &now) == 0 && now.sa_sigaction != on_sample_signal &&
        program_action()->sa_handler != SIG_IGN)
        recording_set_flag(FORMAT_FLAG_SIGNAL_TAKEN);
}

void sample_signal_stop_holding(void)
{
    if (!sample_signal_view.holding)
        return;
    sample_signal_view.holding = false;
    guarded_call(restart_timer, NULL);
    system_change_mask(SIG_UNBLOCK, SAMPLE_SIGNAL_BIT);
}

bool sample_signal_before_switch(void)
{
    if (!sample_signal_view.blocked || !has_handler(program_action()) || process_is_borrowed())
        return false;
    system_change_mask(SIG_BLOCK, SAMPLE_SIGNAL_BIT);
    sample_signal_view.blocked = false;
    if (EXCHANGE(sample_signal_view.holding, false))
        guarded_call(restart_timer, NULL);
    return true;
}

void sample_signal_after_switch(void)
{
    sample_signal_view.blocked = true;
    system_change_mask(SIG_UNBLOCK, SAMPLE_SIGNAL_BIT);
}

unsigned sample_signal_expose(void)
{
    if (!sample_signal_is_installed())
        return 0;
    unsigned exposed = 0;
    if (sample_signal_view.blocked && sample_signal_view.vfork_child != SYSTEM(getpid) &&
        !(system_change_mask(SIG_BLOCK, SAMPLE_SIGNAL_BIT) & SAMPLE_SIGNAL_BIT))
        exposed |= EXPOSED_MASK;
    struct sigaction now;
    if (program_action()->sa_handler == SIG_IGN && __sigaction(sample_signal, NULL, &now) == 0 &&
        now.sa_sigaction == on_sample_signal) {
        set_real_disposition(SIG_IGN);
        exposed |= EXPOSED_IGNORING;
    }
    return exposed;
}

void sample_signal_conceal(unsigned exposed)
{
    const int saved_errno = errno;
    if (exposed & EXPOSED_IGNORING)
        install_handler(NULL);
    if (exposed & EXPOSED_MASK)
        system_change_mask(SIG_UNBLOCK, SAMPLE_SIGNAL_BIT);
    errno = saved_errno;
}
