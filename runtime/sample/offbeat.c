/* SPDX-License-Identifier: MIT */
/* A timer that is free of the kernel's tick. Context: signal, unless offbeat.h says otherwise. */
#include "sample/offbeat.h"

#include <sys/param.h>

#include "sample/state.h"

/* A pause reprograms the processor's timer twice, which takes microseconds on a virtual machine. */
enum { SHORTEST_STRETCH_NS = 250000, JUDGED_EVERY_NS = 32000000 };

/* The timer may sample wrongly for this many ticks, and for this part of the time beyond them. */
enum { MISSED_TICKS = 6, MISSED_FRACTION = 32 };

/* A wait with no wrapper is interrupted this often at most, and each time uses about this much. */
enum { MOST_WAKINGS = 4, WAKING_NS = 30000 };

/* Each sample settles this part of the difference between the CPU clock and the samples so far. */
enum { SETTLED_FRACTION = 16 };

static bool (*judge)(void);
static bool ever_possible; /* a forked child inherits it, as it does the relays */

/* How many wrappers on the thread's stack have paused the timer. */
static THREAD_LOCAL uint32_t open_pauses;

void offbeat_set_judge(bool (*is_safe)(void))
{
    STORE(judge, is_safe);
}

bool offbeat_is_possible(void)
{
    return LOAD(ever_possible);
}

void offbeat_announce(void)
{
    STORE(ever_possible, true);
    FENCE();
}

static bool process_is_safe(void)
{
    struct sample_process *const shared = sample_process();
    lock_acquire(&shared->offbeat_lock);
    if (shared->offbeat_verdict == OFFBEAT_UNDECIDED && LOAD(judge) != NULL)
        shared->offbeat_verdict = judge() ? OFFBEAT_SAFE : OFFBEAT_UNSAFE;
    lock_release(&shared->offbeat_lock);
    return LOAD(shared->offbeat_verdict) == OFFBEAT_SAFE;
}

bool offbeat_create(struct offbeat *offbeat, uint64_t period_ns)
{
    if (offbeat->unsuited || !process_is_safe())
        return false;
    *offbeat = (struct offbeat){.period_ns = period_ns,
                                .cpu_ns = system_clock_ns(CLOCK_THREAD_CPUTIME_ID)};
    return posix_timer_create(&offbeat->timer, CLOCK_MONOTONIC);
}

void offbeat_stop(struct offbeat *offbeat)
{
    posix_timer_stop(&offbeat->timer);
    offbeat->sampling = false;
}

bool offbeat_is_unarmed(const struct offbeat *offbeat)
{
    return offbeat->timer.running && !offbeat->sampling;
}

/* Context: hook. */
static void run_on(struct offbeat *offbeat)
{
    offbeat->due_ns = system_clock_ns(CLOCK_MONOTONIC) + offbeat->left_ns;
    posix_timer_set(&offbeat->timer, TIMER_ABSTIME, offbeat->due_ns, offbeat->period_ns);
}

/* Returns the CPU time that the thread has used since the last call. */
static uint64_t advance_cpu_clock(struct offbeat *offbeat)
{
    const uint64_t gained_ns = system_clock_ns(CLOCK_THREAD_CPUTIME_ID) - offbeat->cpu_ns;
    offbeat->cpu_ns += gained_ns;
    offbeat->used_ns += gained_ns;
    return gained_ns;
}

void offbeat_arm(struct offbeat *offbeat)
{
    offbeat->sampling = offbeat->was_armed = true;
    offbeat->left_ns = 1 + timer_scattered() % offbeat->period_ns;
    offbeat->rest_ns = offbeat->period_ns - offbeat->left_ns;
    offbeat->missed_ns += advance_cpu_clock(offbeat);
    if (open_pauses == 0)
        run_on(offbeat);
}

/* Context: hook. */
static struct offbeat *current(void)
{
    return &sample_of(thread_current)->timer.offbeat;
}

bool offbeat_is_on(void)
{
    return offbeat_is_possible() && thread_is_adopted(thread_current) &&
           LOAD(current()->timer.running);
}

/* An inner pause disarms the timer too: its handler may have come before the outer one had. */
void offbeat_pause(void)
{
    FETCH_ADD(open_pauses, 1);
    struct offbeat *const offbeat = current();
    offbeat->pauses++;
    const uint64_t left_ns = posix_timer_disarm(&offbeat->timer);
    if (left_ns != 0)
        offbeat->left_ns = left_ns;
}

void offbeat_resume(void)
{
    if (FETCH_ADD(open_pauses, -1U) == 1 && offbeat_is_on() && LOAD(current()->sampling))
        run_on(current());
}

bool offbeat_sent(const struct offbeat *offbeat, const siginfo_t *info)
{
    return offbeat->period_ns != 0 && posix_timer_sent_by_elapsed_time(info);
}

/* Any fixed period keeps step with some program, so the timer expires at a random point of each
 * period. The periods follow each other whenever the signals are taken: counting from a late one
 * would tie the samples to the moments at which the thread gets a core. */
static void choose_next_expiry(struct offbeat *offbeat, uint64_t now_ns)
{
    const uint64_t period_ns = offbeat->period_ns, random = timer_scattered();
    uint64_t start_ns = offbeat->due_ns + offbeat->rest_ns, offset_ns = random % period_ns;
    start_ns += (now_ns - MIN(now_ns, start_ns)) / period_ns * period_ns;
    if (start_ns + offset_ns <= now_ns) {
        start_ns += period_ns;
        offset_ns = random / period_ns % period_ns;
    }
    offbeat->due_ns = start_ns + offset_ns;
    offbeat->rest_ns = period_ns - offset_ns;
    if (open_pauses == 0)
        posix_timer_set(&offbeat->timer, TIMER_ABSTIME, offbeat->due_ns, period_ns);
}

/* A signal that found the thread on a core stands for one period. It comes promptly, or else is
 * later than the thread's time off the core can explain, as under an emulator. Any other waited
 * until the thread got a core again, which mostly happens where a tick took it away, so it stands
 * for nothing. But if the thread has run for longer than any gap, it had the signal blocked. */
static uint64_t count_periods(struct offbeat *offbeat, uint64_t now_ns, uint64_t used_ns)
{
    const uint64_t due_ns = offbeat->due_ns;
    if (now_ns < due_ns)
        return 0;
    const uint64_t late_ns = now_ns - due_ns, elapsed_ns = now_ns - offbeat->read_ns;
    offbeat->read_ns = now_ns;
    choose_next_expiry(offbeat, now_ns);
    if (late_ns < WALL_PROMPT_NS)
        return 1;
    if (used_ns > 2 * offbeat->period_ns)
        return used_ns / offbeat->period_ns;
    return elapsed_ns < used_ns + late_ns / 2;
}

/* The kernel restarts a wait that has no wrapper. The timer runs on through a short one, since only
 * a tick or a wrapper could arm it again, and the work until then would be sampled on the tick. */
static void note_waking(struct offbeat *offbeat, uint64_t used_ns)
{
    offbeat->missed_ns += WAKING_NS;
    offbeat->wakings = used_ns < WALL_WAKE_NS ? offbeat->wakings + 1 : 1;
    if (offbeat->wakings < MOST_WAKINGS)
        return;
    posix_timer_disarm(&offbeat->timer);
    offbeat->sampling = false;
    offbeat->wakings = 0;
}

/* To weigh a sample by the CPU time since the last one would favour whatever runs after a sleep.
 * So all weigh about one period, and their sum is drawn slowly towards the CPU clock. */
uint64_t offbeat_read(struct offbeat *offbeat, enum interrupted state)
{
    if (!offbeat->sampling)
        return 0;
    /* In this order, since a thread can lose a crowded core by reading its CPU clock. */
    const uint64_t now_ns = system_clock_ns(CLOCK_MONOTONIC);
    const uint64_t used_ns = advance_cpu_clock(offbeat);
    const uint64_t periods = count_periods(offbeat, now_ns, used_ns);
    if (state == INTERRUPTED_ASLEEP)
        note_waking(offbeat, used_ns);
    const int64_t due_ns =
        state == INTERRUPTED_RUNNING ? (int64_t)(periods * offbeat->period_ns) : 0;
    const int64_t most_ns = (int64_t)offbeat->period_ns * SETTLED_FRACTION / 2;
    const int64_t owed_ns = offbeat->owed_ns + (int64_t)used_ns - due_ns;
    /* Where too many signals stand for nothing, the samples fall ever further behind. */
    offbeat->missed_ns += (uint64_t)MAX(owed_ns - most_ns, 0);
    offbeat->owed_ns = MAX(-most_ns, MIN(owed_ns, most_ns));
    const int64_t settled_ns = due_ns != 0 ? offbeat->owed_ns / SETTLED_FRACTION : 0;
    offbeat->owed_ns -= settled_ns;
    return (uint64_t)(due_ns + settled_ns);
}

/* The timer's signal cannot tell a page fault from the instruction that caused it, so that time is
 * sampled twice. User code runs during a pause in a handler, or after a jump out of the wait. */
uint64_t offbeat_note_ticks(struct offbeat *offbeat, struct kernel_time ticks, bool in_call)
{
    /* On a crowded core a thread can run between the ticks, and so far only they sample it. */
    if (!offbeat->sampling) {
        const uint64_t used_ns = advance_cpu_clock(offbeat);
        ticks.all_ns = MAX(used_ns, ticks.kernel_ns);
    }
    const bool running = offbeat->sampling && open_pauses == 0;
    const uint64_t user_ns = running ? 0 : ticks.all_ns - ticks.kernel_ns;
    offbeat->missed_ns += user_ns + (running && !in_call ? ticks.kernel_ns : 0);
    if (offbeat->sampling)
        offbeat->owed_ns -= (int64_t)(ticks.kernel_ns + user_ns);
    offbeat->ticks++;
    offbeat->ticked_ns += ticks.all_ns;
    const uint64_t since_ns = offbeat->ticked_ns - offbeat->judged_ns;
    if (since_ns >= JUDGED_EVERY_NS) {
        offbeat->unsuited |= offbeat->pauses > since_ns / SHORTEST_STRETCH_NS;
        offbeat->pauses = 0;
        offbeat->judged_ns = offbeat->ticked_ns;
    }
    return user_ns;
}

bool offbeat_must_end(const struct offbeat *offbeat)
{
    return offbeat->unsuited ||
           offbeat->missed_ns > MISSED_TICKS * timer_tick_ns() + offbeat->used_ns / MISSED_FRACTION;
}
