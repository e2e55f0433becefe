/* SPDX-License-Identifier: MIT */
/* Takes one sample. Context: signal, for all. */
#include "sample/sampler.h"

#include "arch.h"
#include "context.h"
#include "modules/modules.h"
#include "patch/bindings.h"
#include "patch/patch.h"
#include "record/ledger.h"
#include "record/phases.h"
#include "record/recording.h"
#include "sample/openmp.h"
#include "sample/restart.h"
#include "sample/sandbox.h"
#include "sample/stacks.h"
#include "sample/state.h"
#include "sample/waiting.h"
#include "state/linkage.h"

enum { WRAPPER_DEPTH = 8 };

struct interruption {
    const siginfo_t *info;
    ucontext_t *context;
};

THREAD_LOCAL struct waiting waiting;

/* The frames of a handler that is leaving a wait are no part of that wait. */
static uint32_t first_frame_of_wait(const struct thread *thread, uint32_t count)
{
    for (uint32_t i = 0; waiting.stage == WAITING_ABANDONED && i + 1 < count; i++)
        if (sample_of(thread)->frames[i].flags & UNWIND_SIGNAL)
            return i + 1;
    return 0;
}

/* When a signal of the program's is due together with a sample, the kernel sets up its handler
 * first. The sample then finds that handler at its first instruction, but the time went to the code
 * below it. */
static uint32_t first_frame_that_ran(const struct thread *thread, uint32_t count)
{
    const struct unwind_frame *const frames = sample_of(thread)->frames;
    uint32_t first = 0;
    uintptr_t start = 0, end = 0;
    while (first + 2 < count && (frames[first + 1].flags & UNWIND_SIGNAL) &&
           unwind_function_bounds(frames[first].pc, &start, &end) && start == frames[first].pc)
        first += 2;
    return linkage_is_own_code(frames[first].pc) ? 0 : first;
}

/* A wrapper that waits by other means is shown as the function that the program called. */
static const struct unwind_frame *innermost_frame(struct thread *thread, uint32_t count)
{
    const uint32_t first =
        first_frame_of_wait(thread, count) ?: first_frame_that_ran(thread, count);
    struct unwind_frame *leaf = &sample_of(thread)->frames[first];
    for (uint32_t i = first; waiting.function != 0 && i < count && i < first + WRAPPER_DEPTH &&
                             !(sample_of(thread)->frames[i].flags & UNWIND_SIGNAL);
         i++)
        if (linkage_is_own_code(sample_of(thread)->frames[i].pc))
            leaf = &sample_of(thread)->frames[i];
    if (linkage_is_own_code(leaf->pc))
        leaf->pc = waiting.function;
    return leaf;
}

/* A wrapper that began before the offbeat timer existed has not paused it. The thread has left any
 * such wrapper if it is in the executable, or has run for two ticks since. But that does not hold
 * in a handler, which may have interrupted the wrapper. One slow sample can use the time of two
 * ticks, so their signals are counted too. */
static bool may_arm_offbeat(const struct offbeat *offbeat, const struct unwind_frame *frames,
                            uint32_t count)
{
    if (!offbeat_is_unarmed(offbeat))
        return false;
    if (offbeat->was_armed)
        return true;
    for (uint32_t i = 0; i < count; i++)
        if (frames[i].flags & UNWIND_SIGNAL)
            return false;
    const struct load *const load = modules_find(frames[0].pc);
    return (load != NULL && load->permanent && load->module == modules_executable()) ||
           (offbeat->ticks >= 2 && offbeat->ticked_ns >= 2 * timer_tick_ns());
}

/* The stub of a library call adds no jump, as it takes a PLT entry's place. Most of the samples in
 * it would otherwise have fallen on the function's first instructions, so they go there. */
static uintptr_t programs_pc(uintptr_t pc)
{
    return patch_redirect(patch_skip_library_stub(pc));
}

/* Sets the sample's place and parent. */
static bool store_stack(struct thread *thread, const ucontext_t *context,
                        struct format_sample *sample)
{
    const struct unwind_request request = {.context = context,
                                           .stack_low = thread->stack_low,
                                           .stack_high = thread->stack_high,
                                           .generation = modules_generation(),
                                           .redirect = programs_pc,
                                           .frames = sample_of(thread)->frames,
                                           .capacity = FRAME_LIMIT};
    uint32_t count = 0;
    bool cut = unwind_stack(&sample_of(thread)->unwinder, &request, &count) != UNWIND_COMPLETE;
    if (!cut && may_arm_offbeat(&sample_of(thread)->timer.offbeat, request.frames, count))
        offbeat_arm(&sample_of(thread)->timer.offbeat);
    const uint32_t own_count = openmp_graft_origin(request.frames, &count, &cut);
    if (cut)
        recording_count_loss(FORMAT_LOST_STACKS, 1);
    const struct stack stack = {innermost_frame(thread, count), sample_of(thread)->frames + count,
                                cut};
    sample_of(thread)->timer.idle.first_frame = (uint32_t)(stack.leaf - sample_of(thread)->frames);
    sample_of(thread)->timer.idle.end_frame = own_count;
    return stacks_store(thread, &stack, sample);
}

static bool add_share(struct thread *thread, enum format_kind kind, struct format_sample *sample,
                      uint64_t weight)
{
    if (weight == 0)
        return true;
    sample->weight = weight;
    const bool added = tree_add_sample(&sample_of(thread)->tree, &thread->arena, kind, sample);
    sample->signals = 0; /* one signal, however many shares */
    return added;
}

static bool add_own_share(struct thread *thread, struct format_sample sample, uint64_t weight)
{
    sample.place = FORMAT_PLACE_PROFILER;
    sample.parent = 0;
    return add_share(thread, FORMAT_SAMPLES, &sample, weight);
}

/* A system call that a wrapper makes for a wait is the program's. */
static bool is_profilers_work(const ucontext_t *context)
{
    const uintptr_t pc = patch_skip_library_stub(arch_context_pc(context));
    if (!linkage_is_own_code(pc))
        return patch_is_counting(pc);
    return waiting.function == 0 || context_interrupted(context) == INTERRUPTED_RUNNING;
}

static bool store_sample(struct thread *thread, const ucontext_t *context,
                         const struct timer_reading *reading, struct format_sample *sample)
{
    if (!is_profilers_work(context) && reading->running + reading->kernel + reading->waiting != 0) {
        const uint64_t start_ns = timer_begin_walk(sample_of(thread)->timer.idle.end_frame);
        const bool stored = store_stack(thread, context, sample);
        timer_end_walk(&sample_of(thread)->timer, start_ns);
        if (!stored)
            return false;
    }
    return add_share(thread, FORMAT_SAMPLES, sample, reading->running) &&
           add_share(thread, FORMAT_KERNEL_SAMPLES, sample, reading->kernel) &&
           add_share(thread, FORMAT_WAITS, sample, reading->waiting) &&
           add_own_share(thread, *sample, reading->own);
}

/* Returns the phase of the sample. Its ledger stays 0 unless it is recorded. */
static uint32_t record(struct thread *thread, const ucontext_t *context,
                       const struct timer_reading *reading, struct format_sample *sample)
{
    if (LOAD(process->finished) || phase_current() == PHASE_PAUSED)
        return PHASE_PAUSED;
    const struct ledger *const ledger = ledger_open(thread);
    if (ledger != NULL && ledger->phase == PHASE_PAUSED)
        return PHASE_PAUSED;
    ledger_refresh_name(thread);
    bindings_settle();
    sample->ledger = ledger != NULL ? ledger->id : 0;
    if (ledger != NULL && store_sample(thread, context, reading, sample))
        return ledger->phase;
    recording_count_loss(FORMAT_LOST_SAMPLES, 1);
    sample->ledger = 0;
    return PHASE_NONE;
}

/* No sample can land in this handler, so what the wall clock's samples cost is measured. */
static void end_wall_sample(struct thread *thread, const struct format_sample *sample,
                            uint32_t phase)
{
    const uint64_t own_ns = wall_end_sample(&sample_of(thread)->timer.wall);
    if (sample->ledger != 0 && !add_own_share(thread, *sample, own_ns))
        return;
    const bool has_stack = sample->ledger != 0 && sample->place != FORMAT_PLACE_PROFILER;
    if (sample_of(thread)->timer.wall.idle && (has_stack || phase == PHASE_PAUSED))
        idle_park(thread, sample, phase);
}

static void take_on_work_stack(void *pointer)
{
    const struct interruption *const interruption = pointer;
    struct thread *const thread = thread_current;
    const bool wall = timer_clock() == FORMAT_CLOCK_WALL;
    if (wall || offbeat_sent(&sample_of(thread)->timer.offbeat, interruption->info))
        restart_note(interruption->context);
    if (wall)
        idle_note_signal(thread);
    const struct timer_reading reading =
        timer_read(&sample_of(thread)->timer, interruption->info, interruption->context);
    if (reading.is_belated && !sandbox_is_announced())
        restart_cancel_for_pending(interruption->context);
    if (reading.running + reading.kernel + reading.waiting + reading.own == 0)
        return;
    struct format_sample sample = {.signals = 1, .place = FORMAT_PLACE_PROFILER};
    const uint32_t phase = record(thread, interruption->context, &reading, &sample);
    if (wall) {
        idle_watch(thread);
        end_wall_sample(thread, &sample, phase);
    }
}

void sampler_take(const siginfo_t *info, ucontext_t *context)
{
    if (thread_is_adopted(thread_current) &&
        !thread_call_on_work_stack(take_on_work_stack, &(struct interruption){info, context}))
        recording_count_loss(FORMAT_LOST_SAMPLES, 1);
}
