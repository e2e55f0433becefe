/* SPDX-License-Identifier: MIT */
/* What makes a thread take samples. Context: signal, unless timer.h says otherwise. */
#include "sample/timer.h"

#include <errno.h>

#include "base/warning.h"
#include "context.h"
#include "process.h"
#include "settings.h"
#include "thread.h"

/* Faults come in bursts, which the kernel's search for a rate follows badly. A prime keeps clear
 * of the strides of loops. */
enum { FAULTS_PER_SAMPLE = 7 };

/* That timer runs on while its signal is delivered, so a much higher rate starves the program. */
enum { HIGHEST_WALL_RATE = 10000 };

static uint64_t tick_ns;
static struct event_plan plan; /* for a POSIX timer too */
static bool uses_events;

static struct event_plan plan_for(enum format_clock clock, uint64_t rate)
{
    if (clock <= FORMAT_CLOCK_WALL)
        return (struct event_plan){.clock = clock,
                                   .period = rate != 0 ? NS_PER_SECOND / rate : tick_ns};
    if (clock == FORMAT_CLOCK_PAGE_FAULTS)
        return (struct event_plan){.clock = clock, .period = FAULTS_PER_SAMPLE};
    return (struct event_plan){.clock = clock, .rate = rate != 0 ? rate : NS_PER_SECOND / tick_ns};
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

void timer_prepare(void)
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

enum format_clock timer_clock(void)
{
    return plan.clock;
}

uint64_t timer_period(void)
{
    return plan.period != 0 ? plan.period : 1;
}

static uint64_t posix_period_ns(void)
{
    return uses_events ? tick_ns : plan.period;
}

/* A thread shorter than the period must be hit with a chance in proportion to its length. For a
 * CPU timer of one tick, the first tick does that; anything else needs a random start. */
static uint64_t first_expiry_ns(void)
{
    if (plan.clock == FORMAT_CLOCK_WALL)
        return 1 + process_random() % plan.period;
    const uint64_t ticks = (posix_period_ns() + tick_ns / 2) / tick_ns;
    return 1 + (ticks > 1 ? process_random() % ticks * tick_ns : 0);
}

/* Above the tick, the event samples user code and the POSIX timer samples system calls. */
bool timer_start(struct timer *timer)
{
    if (timer->running)
        return true;
    timer->put_off_ns = timer->walk_ns[0] = timer->walk_ns[1] = 0;
    const bool wall = plan.clock == FORMAT_CLOCK_WALL;
    if (wall)
        timer->cpu_ns = system_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    timer->running =
        (!uses_events || event_start(&timer->event, &plan) == 0) &&
        (plan.clock > FORMAT_CLOCK_WALL ||
         posix_timer_start(&timer->posix, wall ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID,
                           first_expiry_ns(), posix_period_ns()));
    if (!timer->running)
        timer_stop(timer);
    return timer->running;
}

void timer_stop(struct timer *timer)
{
    event_stop(&timer->event);
    posix_timer_stop(&timer->posix);
    timer->running = false;
}

bool timer_sent(const siginfo_t *info)
{
    return posix_timer_sent(info) || event_sent(&thread_current->timer.event, info);
}

/* The state at the signal speaks for the last period. The CPU clock speaks for the periods that
 * were missed, and for a system call that has ended, which may have worked or waited. */
static struct timer_reading split_wall_time(struct timer *timer, uint64_t elapsed_ns,
                                            enum interrupted state)
{
    const uint64_t cpu_ns = system_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t running = state == INTERRUPTED_ASLEEP ? 0 : cpu_ns - timer->cpu_ns;
    timer->cpu_ns = cpu_ns;
    if (state == INTERRUPTED_RUNNING && running < plan.period)
        running = plan.period;
    if (running > elapsed_ns)
        running = elapsed_ns;
    return (struct timer_reading){.running = running, .waiting = elapsed_ns - running};
}

void timer_note_walk(struct timer *timer, uint64_t ns)
{
    timer->walk_ns[1] = timer->walk_ns[0];
    timer->walk_ns[0] = ns;
}

/* Walks that outlast the period would leave the program no time at all, so they get half at most.
 * One slow walk alone may have been preempted. */
static bool is_too_soon(const struct timer *timer, uint64_t elapsed_ns)
{
    return !uses_events && elapsed_ns < 2 * timer->walk_ns[0] && elapsed_ns < 2 * timer->walk_ns[1];
}

struct timer_reading timer_read(struct timer *timer, const siginfo_t *info,
                                const ucontext_t *context)
{
    struct timer_reading reading = {0};
    if (!posix_timer_sent(info)) {
        event_drain(&timer->event, &reading.running, &reading.own);
        return reading;
    }
    const uint64_t elapsed_ns =
        timer->put_off_ns + (1 + (uint64_t)info->si_overrun) * posix_period_ns();
    timer->put_off_ns = is_too_soon(timer, elapsed_ns) ? elapsed_ns : 0;
    if (timer->put_off_ns != 0)
        return reading;
    if (plan.clock == FORMAT_CLOCK_WALL)
        return split_wall_time(timer, elapsed_ns, context_interrupted(context));
    if (!uses_events || context_interrupted(context) != INTERRUPTED_RUNNING)
        reading.running = elapsed_ns;
    return reading;
}
