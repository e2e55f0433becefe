/* SPDX-License-Identifier: MIT */
/* What makes a thread take samples. Context: signal, unless timer.h says otherwise. */
#include "sample/timer.h"

#include <errno.h>
#include <linux/prctl.h>

#include "base/text.h"
#include "base/warning.h"
#include "context.h"
#include "record/recording.h"
#include "sample/sandbox.h"
#include "sample/state.h"
#include "sample/waiting.h"
#include "state/settings.h"

/* Page faults are sampled at a fixed period. The kernel can adjust a period to reach a given rate,
 * but it does that badly for faults, which come in bursts. The period is a prime so that it is
 * unlikely to keep step with a loop. */
enum { FAULTS_PER_SAMPLE = 7 };

/* The wall clock's timer keeps running while a sample is being delivered and handled. At a much
 * higher rate than this, the next sample would be due as soon as one ended, and the program would
 * get almost no time to run. */
enum { HIGHEST_WALL_RATE = 10000 };

static uint64_t tick_ns;
static struct event_plan plan; /* for a POSIX timer too */
static bool uses_events; /* from each thread's start, since the settings cannot be met without */

/* A round period would keep step with loops of 1, 4 or 10 ms, as the tick does. So timers that are
 * free of the tick are a little off it, by a ratio that is close to no simple fraction. */
static uint64_t uneven(uint64_t period_ns)
{
    enum { OF_TICK = 10955, OF_ASKED_PERIOD = 9817, WHOLE = 10000 };
    return period_ns * (settings.rate == 0 ? OF_TICK : OF_ASKED_PERIOD) / WHOLE;
}

static struct event_plan plan_for(enum format_clock clock, uint64_t rate)
{
    const uint64_t period_ns = rate != 0 ? NS_PER_SECOND / rate : tick_ns;
    if (clock == FORMAT_CLOCK_CPU)
        return (struct event_plan){.clock = clock, .period = period_ns};
    if (clock == FORMAT_CLOCK_WALL)
        return (struct event_plan){.clock = clock, .period = uneven(period_ns)};
    if (clock == FORMAT_CLOCK_PAGE_FAULTS)
        return (struct event_plan){.clock = clock, .period = FAULTS_PER_SAMPLE};
    return (struct event_plan){.clock = clock, .rate = rate != 0 ? rate : NS_PER_SECOND / tick_ns};
}

static struct event_plan plan_for_event(void)
{
    struct event_plan result = plan;
    if (plan.clock == FORMAT_CLOCK_CPU)
        result.period = uneven(plan.period);
    return result;
}

static const char *refusal_cause(long error)
{
    switch (-error) {
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        return "this machine has no such counter";
    case EACCES:
    case EPERM:
        return "perf_event_open is forbidden, by kernel.perf_event_paranoid above 2 or a container";
    case EINVAL:
        return "the kernel finds it invalid; see kernel.perf_event_max_sample_rate";
    default:
        return warning_cause(error);
    }
}

static void choose_plan(void)
{
    static const char *const clock_names[] = {FORMAT_CLOCK_NAMES};
    /* CPU timers are examined only on the kernel's tick, which is the coarse clock's resolution. */
    struct timespec tick = {.tv_nsec = NS_PER_SECOND / 100};
    SYSTEM(clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    tick_ns = ns_of(tick) > NS_PER_SECOND / 1000 ? ns_of(tick) : NS_PER_SECOND / 1000;
    uint64_t rate = settings.rate;
    if (settings.clock == FORMAT_CLOCK_WALL && rate > HIGHEST_WALL_RATE) {
        warning("ARCPROF_RATE=%lu is too high for the wall clock; using %d", rate,
                HIGHEST_WALL_RATE);
        rate = HIGHEST_WALL_RATE;
    }
    plan = plan_for(settings.clock, rate);
    uses_events =
        plan.clock > FORMAT_CLOCK_WALL || (plan.clock == FORMAT_CLOCK_CPU && plan.period < tick_ns);
    const long error = uses_events ? event_probe(&plan) : 0;
    if (error == 0)
        return;

    if (plan.clock == FORMAT_CLOCK_CPU)
        warning("ARCPROF_RATE=%lu is refused: %s; sampling CPU time at the kernel's tick",
                settings.rate, refusal_cause(error));
    else
        warning("ARCPROF_CLOCK=%s is refused: %s; sampling CPU time instead",
                clock_names[plan.clock], refusal_cause(error));
    recording_set_flag(FORMAT_FLAG_CLOCK_FALLBACK);
    plan = plan_for(FORMAT_CLOCK_CPU, 0);
    uses_events = false;
}

void timer_prepare(void)
{
    choose_plan();
    if (plan.clock == FORMAT_CLOCK_CPU)
        recording_set_flag(FORMAT_FLAG_KERNEL_APART |
                           (uses_events ? 0 : FORMAT_FLAG_BEGAN_ON_TICK));
}

enum format_clock timer_clock(void)
{
    return plan.clock;
}

uint64_t timer_period(void)
{
    return plan.period != 0 ? plan.period : 1;
}

bool timer_interrupts_calls(void)
{
    return plan.clock == FORMAT_CLOCK_WALL || offbeat_is_possible();
}

uint64_t timer_tick_ns(void)
{
    return tick_ns;
}

uint64_t timer_scattered(void)
{
    const uint64_t now_ns = system_clock_ns(CLOCK_MONOTONIC);
    return text_hash(TEXT_HASH_START, &now_ns, sizeof now_ns);
}

/* A thread shorter than the period must be hit with a chance in proportion to its length. For CPU
 * time at the tick's rate, the first tick does that; anything else needs a random start. */
static bool start_wall_timer(struct timer *timer)
{
    const uint64_t first_ns =
        system_clock_ns(CLOCK_MONOTONIC) + 1 + timer_scattered() % plan.period;
    wall_start(&timer->wall, first_ns, plan.period);
    return posix_timer_create(&timer->posix, CLOCK_MONOTONIC) &&
           posix_timer_set(&timer->posix, TIMER_ABSTIME, first_ns, plan.period);
}

/* While an event or the offbeat timer samples user code, this timer samples the kernel. It must
 * then fire at every tick that finds the thread running, however briefly the thread has run, so its
 * period is short. */
static bool set_cpu_timer(const struct timer *timer)
{
    enum { PARTS_OF_TICK = 64 };
    const bool has_left_tick = timer->event.ring != NULL || timer->offbeat.timer.running;
    return posix_timer_set(&timer->posix, 0, 1, has_left_tick ? tick_ns / PARTS_OF_TICK : tick_ns);
}

static bool start_cpu_timer(struct timer *timer)
{
    timer->skipped_ns = plan.period > tick_ns ? timer_scattered() % plan.period : 0;
    kernel_time_advance(&timer->kernel_time);
    return posix_timer_create(&timer->posix, CLOCK_THREAD_CPUTIME_ID) && set_cpu_timer(timer);
}

/* An event sees only user code, so for CPU time the tick goes on sampling the kernel. */
bool timer_start(struct timer *timer)
{
    if (timer->running)
        return true;
    timer->put_off_ns = timer->walk_ns[0] = timer->walk_ns[1] = timer->ticked_ns = 0;
    timer->offbeat = (struct offbeat){0};
    timer->returned_ns = 0;
    const struct event_plan event_plan = plan_for_event();
    const bool has_event =
        uses_events && event_start(&timer->event, &event_plan, (int32_t)SYSTEM(gettid)) == 0;
    if (plan.clock == FORMAT_CLOCK_CPU)
        timer->running = start_cpu_timer(timer);
    else
        timer->running = plan.clock == FORMAT_CLOCK_WALL ? start_wall_timer(timer) : has_event;
    timer->may_leave_tick = plan.clock == FORMAT_CLOCK_CPU && !has_event;
    if (!timer->running)
        timer_stop(timer);
    return timer->running;
}

static void leave_tick_if_due(struct timer *timer, uint64_t cpu_ns)
{
    if (!timer->may_leave_tick || !off_tick_is_due(cpu_ns))
        return;
    timer->may_leave_tick = false;
    timer->cost = (struct off_tick_cost){0};
    const struct event_plan event_plan = plan_for_event();
    /* A thread that has come back to the tick has by now spent a notable time there. */
    const bool returned = timer->returned_ns != 0;
    const bool left = (!returned && off_tick_start(&timer->event, &event_plan)) ||
                      offbeat_create(&timer->offbeat, event_plan.period);
    if (left) {
        set_cpu_timer(timer);
        recording_set_flag(FORMAT_FLAG_LEFT_TICK);
    }
    if (!left || returned)
        recording_set_flag(FORMAT_FLAG_ON_TICK);
}

/* The recording is not marked yet, since the thread may have little left to do, as after a join. */
static void end_offbeat_if_due(struct timer *timer)
{
    if (!timer->offbeat.timer.running || !offbeat_must_end(&timer->offbeat))
        return;
    offbeat_stop(&timer->offbeat);
    posix_timer_set(&timer->posix, 0, tick_ns / 2, tick_ns);
    timer->returned_ns = system_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    timer->ticked_ns = 0;
    timer->may_leave_tick = true;
}

static void end_event(void *pointer)
{
    struct timer *const timer = pointer;
    if (timer->event.ring == NULL)
        return;
    event_stop(&timer->event);
    posix_timer_set(&timer->posix, 0, tick_ns / 2, tick_ns);
    recording_set_flag(FORMAT_FLAG_ON_TICK);
}

static void return_to_tick_if_cheaper(struct timer *timer, uint64_t cpu_ns)
{
    if (!uses_events && !sandbox_is_announced() &&
        off_tick_costs_too_much(&timer->cost, &timer->event, cpu_ns))
        end_event(timer);
}

void timer_note_prctl(int option)
{
    if (option == PR_TASK_PERF_EVENTS_DISABLE && plan.clock == FORMAT_CLOCK_CPU &&
        thread_is_adopted(thread_current) && !sandbox_is_announced() && !process_is_borrowed())
        guarded_call(end_event, &sample_of(thread_current)->timer);
}

static void leave_tick_by_clock(void *pointer)
{
    struct timer *const timer = pointer;
    leave_tick_if_due(timer, system_clock_ns(CLOCK_THREAD_CPUTIME_ID) - timer->returned_ns);
}

static void arm_offbeat_before_wait(void *pointer)
{
    struct timer *const timer = pointer;
    if (offbeat_is_unarmed(&timer->offbeat))
        offbeat_arm(&timer->offbeat);
}

/* A handler runs with its own signal blocked, so a thread that blocks none is not in one. Any other
 * thread must at first wait for a tick, which can look at its stack, and may never come.
 * Context: hook. */
static void arm_offbeat_outside_handlers(struct timer *timer)
{
    enum { MOST_WAITS_FOR_A_TICK = 256 };
    if (timer->offbeat.was_armed || system_change_mask(SIG_BLOCK, 0) == 0)
        guarded_call(arm_offbeat_before_wait, timer);
    else if (timer->offbeat.ticked_ns == 0 && timer->offbeat.pauses > MOST_WAITS_FOR_A_TICK)
        recording_set_flag(FORMAT_FLAG_ON_TICK);
}

/* A thread that always sleeps through the tick gets no signal at all, so it is looked at here. */
void timer_before_wait(void)
{
    enum { WAITS_PER_LOOK = 16 };
    if (!thread_is_adopted(thread_current))
        return;
    struct timer *const timer = &sample_of(thread_current)->timer;
    if (timer->may_leave_tick && ++timer->waits % WAITS_PER_LOOK == 0 && !sandbox_is_announced() &&
        !process_is_borrowed())
        guarded_call(leave_tick_by_clock, timer);
    if (offbeat_is_unarmed(&timer->offbeat) && !process_is_borrowed())
        arm_offbeat_outside_handlers(timer);
}

void timer_stop(struct timer *timer)
{
    if (timer->running)
        off_tick_note_end(timer->ticked_ns, timer->kernel_time.all_ns);
    idle_leave(thread_current, true);
    event_stop(&timer->event);
    offbeat_stop(&timer->offbeat);
    posix_timer_stop(&timer->idle.cpu_timer);
    posix_timer_stop(&timer->posix);
    timer->running = timer->may_leave_tick = false;
}

bool timer_sent(const siginfo_t *info)
{
    return posix_timer_sent_by_cpu_time(info) || posix_timer_sent_by_elapsed_time(info) ||
           event_sent(&sample_of(thread_current)->timer.event, info);
}

static struct timer_reading split_wall_time(struct timer *timer, uint64_t elapsed_ns,
                                            const siginfo_t *info, const ucontext_t *context)
{
    /* A CPU timer expires only while its thread has a core. */
    timer->wall.prompt |= posix_timer_sent_by_cpu_time(info);
    const enum interrupted state =
        waiting.stage == WAITING_BETWEEN_TRIES ? INTERRUPTED_ASLEEP : context_interrupted(context);
    const uint64_t running = wall_begin_sample(&timer->wall, &elapsed_ns, plan.period, state);
    return (struct timer_reading){.running = running, .waiting = elapsed_ns - running};
}

/* Only deep stacks are timed, so that a sample in a sandbox needs no system call. */
uint64_t timer_begin_walk(uint32_t last_depth)
{
    enum { SHALLOW = 64 };
    return last_depth > SHALLOW || plan.clock == FORMAT_CLOCK_WALL
               ? system_clock_ns(CLOCK_MONOTONIC)
               : 0;
}

void timer_end_walk(struct timer *timer, uint64_t start_ns)
{
    timer->walk_ns[1] = timer->walk_ns[0];
    timer->walk_ns[0] = start_ns != 0 ? system_clock_ns(CLOCK_MONOTONIC) - start_ns : 0;
}

/* Walks that outlast the period would leave the program no time at all, so they get half at most.
 * One slow walk alone may have been preempted. */
static bool is_too_soon(const struct timer *timer, uint64_t elapsed_ns)
{
    return elapsed_ns < 2 * timer->walk_ns[0] && elapsed_ns < 2 * timer->walk_ns[1];
}

/* The time that this sample stands for: none, if it is put off. */
static uint64_t after_putting_off(struct timer *timer, uint64_t elapsed_ns)
{
    elapsed_ns += timer->put_off_ns;
    timer->put_off_ns = is_too_soon(timer, elapsed_ns) ? elapsed_ns : 0;
    return elapsed_ns - timer->put_off_ns;
}

/* At a low rate the timer still fires at each tick, since the clocks can tell only where all the
 * ticks since their last reading fell. Most of those signals stand for no time. */
static uint64_t in_whole_periods(struct timer *timer, uint64_t elapsed_ns)
{
    if (plan.period <= tick_ns)
        return elapsed_ns;
    const uint64_t seen_ns = timer->skipped_ns + elapsed_ns;
    timer->skipped_ns = seen_ns % plan.period;
    return seen_ns - timer->skipped_ns;
}

/* Where the ticks since the last signal fell. In a sandbox only the context can say, and that shows
 * system calls but not page faults. */
static struct kernel_time last_ticks(struct timer *timer, bool in_call)
{
    if (!sandbox_is_announced())
        return kernel_time_advance(&timer->kernel_time);
    recording_set_flag(FORMAT_FLAG_KERNEL_MIXED);
    return (struct kernel_time){tick_ns, in_call ? tick_ns : 0};
}

static void read_tick(struct timer *timer, const siginfo_t *info, const ucontext_t *context,
                      struct timer_reading *reading)
{
    const bool in_call = context_interrupted(context) != INTERRUPTED_RUNNING;
    const struct kernel_time ticks = last_ticks(timer, in_call);
    reading->is_belated = in_call && ticks.kernel_ns != 0;
    if (timer->event.ring != NULL) {
        reading->kernel = in_whole_periods(timer, ticks.kernel_ns);
        return_to_tick_if_cheaper(timer, ticks.all_ns);
        return;
    }
    if (timer->offbeat.timer.running) {
        const uint64_t user_ns = offbeat_note_ticks(&timer->offbeat, ticks, in_call);
        *(user_ns > ticks.kernel_ns ? &reading->running : &reading->kernel) =
            in_whole_periods(timer, user_ns + ticks.kernel_ns);
        return;
    }
    const uint64_t elapsed_ns = (1 + (uint64_t)info->si_overrun) * tick_ns;
    const bool in_kernel = in_call || 2 * ticks.kernel_ns > ticks.all_ns;
    *(in_kernel ? &reading->kernel : &reading->running) =
        after_putting_off(timer, in_whole_periods(timer, elapsed_ns));
    timer->ticked_ns += elapsed_ns;
    leave_tick_if_due(timer, timer->ticked_ns);
}

struct timer_reading timer_read(struct timer *timer, const siginfo_t *info,
                                const ucontext_t *context)
{
    struct timer_reading reading = {0};
    if (plan.clock == FORMAT_CLOCK_WALL) {
        const uint64_t elapsed_ns = after_putting_off(
            timer, wall_advance(&timer->wall, system_clock_ns(CLOCK_MONOTONIC), plan.period));
        return elapsed_ns != 0 ? split_wall_time(timer, elapsed_ns, info, context) : reading;
    }
    /* The kernel drops an event's signal if the tick's is pending, so either may bring records. */
    event_drain(&timer->event, &reading.running, &reading.own);
    if (offbeat_sent(&timer->offbeat, info))
        reading.running =
            after_putting_off(timer, offbeat_read(&timer->offbeat, context_interrupted(context)));
    else if (posix_timer_sent_by_cpu_time(info))
        read_tick(timer, info, context, &reading);
    end_offbeat_if_due(timer);
    return reading;
}
