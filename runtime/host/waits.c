/* SPDX-License-Identifier: MIT */
/* Keeps samples from cutting waits short. Context: hook, for all. */
#include "host/waits.h"

#include <errno.h>
#include <unwind.h>

#include "sample/sample_signal.h"
#include "sample/waiting.h"
#include "state/process.h"
#include "state/thread.h"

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

/* What the current thread's wait has changed, for wait_abandon. */
struct changes {
    bool holds_samples;
    bool blocks_all;  /* in place of `mask` */
    bool hides_block; /* sigsuspend has lifted the program's block of the sampling signal */
    signal_bits mask;
    unsigned exposed;
};

static THREAD_LOCAL struct changes changes;

/* A wait that began in a handler hands back the state of the wait that the handler interrupted. */
struct outer_wait {
    struct waiting waiting;
    struct changes changes;
};

/* Context: signal. */
static void leave_idlers_now(void *resign)
{
    idle_leave(thread_current, resign != NULL);
}

static void leave_idlers(bool resign)
{
    if (idle_must_leave(thread_current, resign) && !process_is_borrowed())
        guarded_call(leave_idlers_now, resign ? thread_current : NULL);
}

/* Returns the mask as it was. */
static signal_bits block_all(struct outer_wait *outer)
{
    const signal_bits before = system_change_mask(SIG_BLOCK, ~LIBC_SIGNALS);
    *outer = (struct outer_wait){waiting, changes};
    changes.blocks_all = true;
    changes.mask = before;
    return before;
}

static void unblock_all(const struct outer_wait *outer, signal_bits mask)
{
    leave_idlers(false);
    changes = outer->changes;
    system_change_mask(SIG_SETMASK, mask);
    waiting = outer->waiting;
}

/* Between two tries all signals are blocked, so none of the program's can run unnoticed there and
 * leave it waiting for a wake-up that has been and gone. */
NOINLINE int wait_through_samples(const void *function, masked_wait *wait, void *argument,
                                  uint64_t deadline_ns, const sigset_t *mask)
{
    ABANDON_WHEN_UNWOUND();
    struct outer_wait outer;
    const signal_bits before = block_all(&outer);
    const bool pauses_offbeat = offbeat_is_on();
    if (pauses_offbeat)
        offbeat_pause();
    sigset_t during = {{mask != NULL ? mask->__val[0] : before}};
    const bool stays_blocked =
        sample_signal_view.blocked && (mask == NULL || has_sample_signal(mask));
    if (stays_blocked && !(before & SAMPLE_SIGNAL_BIT))
        *bits_of(&during) &= ~SAMPLE_SIGNAL_BIT;
    if (has_sample_signal(&during))
        leave_idlers(true);
    const int saved_errno = errno;
    int result;
    do {
        struct timespec left;
        errno = saved_errno;
        sample_signal_view.woken_by_sample = false;
        if (stays_blocked && sample_signal_view.holding)
            *bits_of(&during) |= SAMPLE_SIGNAL_BIT;
        waiting = (struct waiting){(uintptr_t)function, WAITING_IN_CALL, stays_blocked};
        result = wait(argument, wait_time_left(deadline_ns, &left), &during);
    } while (result < 0 && errno == EINTR && sample_signal_view.woken_by_sample);
    /* If this runs in a handler that interrupted such a wait, that one must not be repeated. */
    sample_signal_view.woken_by_sample = false;
    if (pauses_offbeat)
        offbeat_resume();
    unblock_all(&outer, before | (sample_signal_view.holding ? SAMPLE_SIGNAL_BIT : 0));
    if (!stays_blocked)
        sample_signal_stop_holding();
    return result;
}

bool wait_hold_samples(const void *function)
{
    if (system_change_mask(SIG_BLOCK, SAMPLE_SIGNAL_BIT) & SAMPLE_SIGNAL_BIT)
        return false;
    changes.holds_samples = true;
    waiting.function = (uintptr_t)function;
    leave_idlers(true);
    return true;
}

void wait_release_samples(const void *function)
{
    waiting.function = (uintptr_t)function;
    changes.holds_samples = false;
    system_change_mask(SIG_UNBLOCK, SAMPLE_SIGNAL_BIT);
    waiting.function = 0;
}

bool wait_begin_suspension(const sigset_t *mask)
{
    const bool was_blocked = sample_signal_view.blocked;
    sample_signal_view.blocked = was_blocked && has_sample_signal(mask);
    changes.hides_block = was_blocked != sample_signal_view.blocked;
    return was_blocked;
}

void wait_end_suspension(bool was_blocked)
{
    changes.hides_block = false;
    sample_signal_view.blocked = was_blocked;
}

void wait_note_exposure(unsigned exposed)
{
    changes.exposed = exposed;
}

void wait_abandon(bool loads_mask)
{
    if (changes.exposed != 0)
        sample_signal_conceal(changes.exposed);
    sample_signal_view.blocked |= loads_mask && changes.hides_block;
    sample_signal_view.woken_by_sample = false;
    if (waiting.function != 0) {
        leave_idlers(false);
        waiting.stage = WAITING_ABANDONED;
    }
    if (changes.holds_samples && !sample_signal_view.holding)
        system_change_mask(SIG_UNBLOCK, SAMPLE_SIGNAL_BIT);
    changes = (struct changes){0};
    waiting = (struct waiting){0};
}

/* The unwinder calls this for each frame that has ABANDON_WHEN_UNWOUND. It needs only two of the
 * arguments. A cancellation can act between two tries of a wait, where all signals are blocked. */
_Unwind_Reason_Code wait_personality(int version, _Unwind_Action actions);

__attribute__((used)) _Unwind_Reason_Code wait_personality(int version, _Unwind_Action actions)
{
    (void)version;
    if (!(actions & _UA_CLEANUP_PHASE))
        return _URC_CONTINUE_UNWIND;
    const signal_bits never_blocked = LIBC_SIGNALS | SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP);
    if (changes.blocks_all && ~(system_change_mask(SIG_BLOCK, 0) | never_blocked) == 0)
        system_change_mask(SIG_SETMASK, changes.mask);
    wait_abandon(false);
    return _URC_CONTINUE_UNWIND;
}

/* Makes a signal that was taken from the head of its queue the head again. A real-time signal may
 * have others behind it. They are moved behind it once more, up to a marker that ends them. */
static void put_back_first(const siginfo_t *info)
{
    static char cookie;
    const long pid = SYSTEM(getpid), tid = SYSTEM(gettid);
    const int number = info->si_signo;
    const signal_bits wanted = SIGNAL_BIT(number);
    siginfo_t other = {.si_signo = number, .si_code = SI_QUEUE};
    other.si_value.sival_ptr = &cookie;
    const bool marked = number > SIGSYS && SYSTEM(rt_tgsigqueueinfo, pid, tid, number, &other) == 0;
    SYSTEM(rt_tgsigqueueinfo, pid, tid, number, info);
    const struct timespec no_wait = {0};
    while (marked && SYSTEM(rt_sigtimedwait, &wanted, &other, &no_wait, sizeof wanted) == number &&
           other.si_value.sival_ptr != &cookie)
        SYSTEM(rt_tgsigqueueinfo, pid, tid, number, &other);
}

/* Delivers a signal that a wait took and the program did not ask for. `mask` is the program's.
 * Returns whether one of its handlers has run. */
static bool deliver(const siginfo_t *taken, signal_bits mask)
{
    const bool sample = SIGNAL_BIT(taken->si_signo) == SAMPLE_SIGNAL_BIT && timer_sent(taken);
    if (sample && (mask & SAMPLE_SIGNAL_BIT))
        return false;
    put_back_first(taken);
    if (SIGNAL_BIT(taken->si_signo) == SAMPLE_SIGNAL_BIT) {
        waiting.stage = sample ? WAITING_BETWEEN_TRIES : WAITING_IN_CALL;
        system_change_mask(SIG_SETMASK,
                           sample || sample_signal_view.blocked ? ~SAMPLE_SIGNAL_BIT : mask);
        system_change_mask(SIG_SETMASK, ~LIBC_SIGNALS);
        waiting.stage = WAITING_IN_CALL;
        return !sample && !sample_signal_view.holding;
    }
    /* ppoll fails only if a handler runs, and not for a signal that is ignored. */
    const struct timespec no_wait = {0};
    const signal_bits during = mask | SAMPLE_SIGNAL_BIT;
    changes.holds_samples |= !(mask & SAMPLE_SIGNAL_BIT);
    return SYSTEM(ppoll, NULL, 0, &no_wait, &during, sizeof during) == -EINTR;
}

/* sigtimedwait cannot set a mask as it starts. So this blocks every signal, and also waits for
 * those that were not blocked: then it knows of each one that would have ended the wait. */
static NOINLINE int wait_for_any_signal(const sigset_t *set, siginfo_t *taken,
                                        const struct timespec *timeout)
{
    ABANDON_WHEN_UNWOUND();
    __typeof__(sigtimedwait) *const real = NEXT(sigtimedwait);
    const uint64_t deadline_ns = wait_deadline(timeout);
    struct outer_wait outer;
    signal_bits mask = block_all(&outer);
    int number;
    for (struct timespec left;; timeout = wait_time_left(deadline_ns, &left)) {
        waiting = (struct waiting){.function = (uintptr_t)real};
        number = real(&(sigset_t){{set->__val[0] | (~mask & ~LIBC_SIGNALS)}}, taken, timeout);
        if (number < 0 || ((set->__val[0] & SIGNAL_BIT(number)) &&
                           !(SIGNAL_BIT(number) == SAMPLE_SIGNAL_BIT && timer_sent(taken))))
            break;
        const bool handled = deliver(taken, mask);
        mask |= sample_signal_view.holding ? SAMPLE_SIGNAL_BIT : 0;
        if (handled) {
            errno = EINTR;
            number = -1;
            break;
        }
    }
    unblock_all(&outer, mask);
    return number;
}

static int take_signal(const sigset_t *set, siginfo_t *taken, const struct timespec *timeout)
{
    RETURN_UNDISTURBED(NEXT(sigtimedwait)(set, taken, timeout));
}

int wait_for_signal(const sigset_t *set, siginfo_t *taken, const struct timespec *timeout)
{
    if (waits_need_care())
        return wait_for_any_signal(set, taken, timeout);
    const uint64_t deadline_ns = wait_deadline(timeout);
    for (struct timespec left;; timeout = wait_time_left(deadline_ns, &left)) {
        const int number = take_signal(set, taken, timeout);
        if (number < 0 || SIGNAL_BIT(number) != SAMPLE_SIGNAL_BIT || !timer_sent(taken))
            return number;
        /* A sample: it is taken at once, unless it is really blocked. */
        if (!(system_change_mask(SIG_BLOCK, 0) & SAMPLE_SIGNAL_BIT))
            sample_signal_put_back(taken);
    }
}
