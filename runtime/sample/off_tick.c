/* SPDX-License-Identifier: MIT */
/* Starts a perf event that nobody asked for. Context: signal, for all. */
#include "sample/off_tick.h"

#include <errno.h>
#include <linux/close_range.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>

#include "record/recording.h"
#include "sample/sandbox.h"
#include "sample/state.h"

/* The first event on a machine keeps its caller waiting for some milliseconds, while the kernel
 * switches its scheduler's hooks on. Later ones cost a small part of one. Likewise, only the first
 * offbeat timer of a process needs its checks. */
#define FIRST_EVENT_AFTER_NS UINT64_C(40000000)
#define LATER_EVENT_AFTER_NS UINT64_C(10000000)

/* Rings count as the user's locked memory, which io_uring draws on too. */
enum { LOCKED_MEMORY_FRACTION = 8, MOST_EVENTS = 1024 };

/* libc's own, whoever wraps clone. */
int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

struct request {
    struct event *event;
    const struct event_plan *plan;
    int32_t tid;
};

bool off_tick_is_due(uint64_t cpu_ns)
{
    const bool another_has_left = LOAD(sample_process()->events) != 0 ||
                                  LOAD(sample_process()->offbeat_verdict) == OFFBEAT_SAFE;
    return cpu_ns >= (another_has_left ? LATER_EVENT_AFTER_NS : FIRST_EVENT_AFTER_NS);
}

static bool has_room_for_event(void)
{
    struct rlimit limit = {0};
    SYSTEM(prlimit64, 0, RLIMIT_MEMLOCK, NULL, &limit);
    const uint32_t events = LOAD(sample_process()->events);
    return events < MOST_EVENTS &&
           events < limit.rlim_cur / LOCKED_MEMORY_FRACTION / event_ring_size();
}

/* Runs in the helper thread, which first trades the program's descriptors for an empty table. */
static int start_in_helper(void *pointer)
{
    const struct request *const request = pointer;
    if (SYSTEM(close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0)
        event_start(request->event, request->plan, request->tid);
    return 0;
}

/* Other threads could see the event's descriptor, close it, or hand it to a child. So a helper
 * thread opens it, while this one waits. The helper inherits our mask, and takes no signal. */
static void start_unseen(struct request *request)
{
    _Alignas(16) char stack[8 * KB];
    const int saved_errno = errno;
    __clone(start_in_helper, stack + sizeof stack,
            CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                CLONE_VFORK | CLONE_UNTRACED,
            request);
    errno = saved_errno;
}

static bool start(void *pointer)
{
    struct request *const request = pointer;
    if (!has_room_for_event())
        return false;
    if (__libc_single_threaded)
        event_start(request->event, request->plan, request->tid);
    else
        start_unseen(request);
    return request->event->ring != NULL;
}

bool off_tick_start(struct event *event, const struct event_plan *plan)
{
    if (LOAD(sample_process()->events_refused))
        return false;
    const bool started =
        sandbox_run_outside(start, &(struct request){event, plan, thread_current->tid});
    /* With none running it was not for lack of room, and other threads would fare no better. */
    if (!started && LOAD(sample_process()->events) == 0)
        STORE(sample_process()->events_refused, true);
    return started;
}

/* The kernel stops and starts the event's timer at each switch of threads, which takes microseconds
 * on a virtual machine. In very short turns that would be much of the time measured. */
bool off_tick_costs_too_much(struct off_tick_cost *cost, const struct event *event, uint64_t cpu_ns)
{
    enum { JUDGED_EVERY_NS = 32000000, SHORTEST_TURN_NS = 40000 };
    cost->cpu_ns += cpu_ns;
    if (cost->cpu_ns < JUDGED_EVERY_NS)
        return false;
    const uint32_t switches = event_switches(event);
    const uint32_t turns = (switches - cost->switches_before) & INT32_MAX;
    const bool too_much = turns > cost->cpu_ns / SHORTEST_TURN_NS;
    *cost = (struct off_tick_cost){.switches_before = switches};
    return too_much;
}

/* A program that starts a thread for each period of its work may never get as far as an event. */
void off_tick_note_end(uint64_t ticked_ns, uint64_t cpu_ns)
{
    enum { NEGLIGIBLE_FRACTION = 4, NEGLIGIBLE_NS = 100000000 };
    if (ticked_ns > cpu_ns / NEGLIGIBLE_FRACTION &&
        FETCH_ADD(sample_process()->short_threads_ns, ticked_ns) + ticked_ns > NEGLIGIBLE_NS)
        recording_set_flag(FORMAT_FLAG_ON_TICK);
}
