/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Hands a recording's addresses to the builder, and accounts for all of its CPU time. */
#include "read/import.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "model/amount.h"
#include "read/import_state.h"
#include "support/memory.h"

#define TOLERATED_EXCESS 1.1 /* of the samples over the CPU time, before the header mentions it */

char *import_command(const struct recorded_process *process)
{
    if (process->argument_count == 0)
        return string_copy(process->executable);
    size_t size = 0;
    for (uint32_t i = 0; i < process->argument_count; i++)
        size += strlen(process->arguments + size) + 1;
    char *command = allocate(size, 1);
    for (size_t i = 0; i + 1 < size; i++)
        command[i] = process->arguments[i] != '\0' ? process->arguments[i] : ' ';
    return command;
}

static void add_process(struct import *import, const struct image_context *context)
{
    const struct recording *recording = import->recording;
    const struct format_header *header = &recording->header;
    struct profile *profile = import->profile;
    uint32_t executable = NONE;
    for (uint32_t i = 0; i < recording->modules.count; i++) {
        const struct recorded_module *module = &recording->modules.items[i];
        import->builds[i] = builder_recorded_build(import->builder, module->path, &module->identity,
                                                   context->data_directory);
        cancellation_find_helpers(import->builder, import->builds[i], &import->helpers);
        if ((module->identity.flags & FORMAT_MODULE_EXECUTABLE) && import->builds[i] != NONE)
            executable = builder_module(import->builder, import->builds[i]);
    }
    char *command = import_command(&recording->process);
    const struct process process = {
        .command = profile_string(profile, command),
        .host = profile_string(profile, recording->process.host),
        .executable = executable,
        .pid = header->pid,
        .rank = header->rank,
        .exit_status = header->exit_status,
        .ended = context->ended,
        .id = header->id,
        .run_id = header->run_id,
        .start_ns = header->start_ns,
    };
    free(command);
    const uint32_t index = VECTOR_PUSH(profile->processes, process);
    import->process = import->read->processes ? index : NONE;
}

static uint32_t thread_of(struct import *import, uint32_t ledger)
{
    const struct recording *recording = import->recording;
    uint32_t first =
        recording_find(recording, FORMAT_LEDGERS, recording->ledgers.items[ledger].thread);
    if (first == NONE)
        first = ledger;
    if (import->threads[first] == NONE) {
        const struct format_ledger *entry = &recording->ledgers.items[first];
        char name[sizeof entry->name + 1] = {0};
        memcpy(name, entry->name, sizeof entry->name);
        const bool is_sum = entry->summed > 1 || (entry->summed == 1 && entry->tid == 0);
        const int32_t tid = is_sum ? -++import->sums : entry->tid;
        const struct thread thread = {profile_string(import->profile, name), import->process, tid,
                                      0};
        import->threads[first] = VECTOR_PUSH(import->profile->threads, thread);
    }
    return import->threads[first];
}

static uint32_t whole_process(const struct import *import)
{
    return profile_owner(import->profile, &(struct owner){import->process, NONE, NULL});
}

uint32_t import_owner(struct import *import, uint32_t ledger_id)
{
    const struct recording *recording = import->recording;
    const uint32_t ledger = recording_find(recording, FORMAT_LEDGERS, ledger_id);
    if (ledger == NONE)
        return whole_process(import);
    if (import->owners[ledger] == NONE) {
        const uint32_t phase =
            recording_find(recording, FORMAT_PHASE, recording->ledgers.items[ledger].phase);
        const struct owner owner = {
            .process = import->process,
            .thread = import->read->threads ? thread_of(import, ledger) : NONE,
            .phase = phase == NONE ? NULL : recording->phases.items[phase],
        };
        import->owners[ledger] = profile_owner(import->profile, &owner);
    }
    return import->owners[ledger];
}

struct code_address import_address(const struct import *import, format_place place)
{
    if (FORMAT_PLACE_MODULE(place) == 0)
        return (struct code_address){NONE, place == FORMAT_PLACE_PROFILER ? 0 : place};
    const uint32_t module =
        recording_find(import->recording, FORMAT_MODULE, FORMAT_PLACE_MODULE(place));
    return module == NONE
               ? (struct code_address){NONE, 0}
               : (struct code_address){import->builds[module], FORMAT_PLACE_ADDRESS(place)};
}

static uint32_t add_frame(const struct import *import, uint32_t stack, format_place place,
                          enum frame_kind kind)
{
    const struct code_address at = import_address(import, place);
    return stack != NONE && cancellation_is_helper(&import->helpers, at)
               ? stack
               : builder_frame(import->builder, stack, at, kind);
}

static uint32_t extend_stack(const struct import *import, uint32_t stack,
                             const struct format_frame *frame)
{
    if (frame->flags & FORMAT_FRAME_CUT)
        return builder_synthetic_frame(import->builder, NAME_TRUNCATED);
    enum frame_kind kind = FRAME_RETURN;
    if (frame->flags & FORMAT_FRAME_SIGNAL)
        kind = FRAME_SIGNAL;
    else if (frame->flags & FORMAT_FRAME_OPENMP_BODY)
        kind = FRAME_OPENMP_BODY;
    else if (frame->flags & FORMAT_FRAME_INTERRUPTED)
        kind = FRAME_INTERRUPTED;
    return add_frame(import, stack, frame->place, kind);
}

/* The builder's id for the stack that ends in a frame. Climbs from the frame to the first one whose
 * stack is known, and then adds the frames below it on the way back. */
uint32_t import_stack(struct import *import, uint32_t frame_id)
{
    const struct format_frame *frames = import->recording->frames.items;
    uint32_t stack = NONE;
    while (frame_id != 0 && stack == NONE) {
        const uint32_t frame = recording_find(import->recording, FORMAT_FRAMES, frame_id);
        if (frame == NONE) {
            stack = builder_synthetic_frame(import->builder, NAME_TRUNCATED);
        } else if (import->stacks[frame] != NONE) {
            stack = import->stacks[frame];
        } else {
            VECTOR_PUSH(import->pending_frames, frame);
            frame_id = frames[frame].parent;
        }
    }
    while (import->pending_frames.count > 0) {
        const uint32_t frame = import->pending_frames.items[--import->pending_frames.count];
        stack = import->stacks[frame] = extend_stack(import, stack, &frames[frame]);
    }
    return stack;
}

static double weights_per_unit(const struct format_header *header)
{
    return header->clock <= FORMAT_CLOCK_WALL ? NS_PER_SECOND : 1;
}

/* Each thread's first sample may stand for more time than the thread had, by up to a period. Over
 * many threads those errors cancel, apart from the scatter that any count of samples has. */
static bool exceeds_by_far(const struct recording *recording, double sampled_ns, double cpu_ns)
{
    const double period_ns = (double)recording->header.period;
    const double slack_ns =
        fmin(recording->ledgers.count * period_ns, 3 * sqrt(sampled_ns * period_ns));
    return sampled_ns > TOLERATED_EXCESS * cpu_ns + slack_ns;
}

/* Makes the samples add up to the CPU time that the kernel counted: what they leave of it is
 * <unsampled>. Returns the factor for their weights, which is below 1 where they exceed it. */
static double account_for_cpu_time(struct import *import, uint64_t cpu_before_ns)
{
    const struct format_header *header = &import->recording->header;
    if (header->clock != FORMAT_CLOCK_CPU || header->cpu_end_ns == 0)
        return 1;
    const uint64_t elsewhere_ns = count_sum(cpu_before_ns, header->cpu_paused_ns);
    const double cpu_ns = (double)(header->cpu_end_ns - MIN(elsewhere_ns, header->cpu_end_ns));
    double sampled_ns = 0;
    VECTOR_EACH (sample, import->recording->samples)
        sampled_ns += (double)sample->entry.weight;
    if (exceeds_by_far(import->recording, sampled_ns, cpu_ns))
        profile_add_note(import->profile,
                         "The samples of %s add up to more CPU time than the kernel counted, and "
                         "were scaled down to %.0f%%. Its shares of time may be wrong.",
                         path_base_name(import->recording->process.executable),
                         100 * cpu_ns / sampled_ns);
    if (sampled_ns > cpu_ns)
        return cpu_ns / sampled_ns;
    if (sampled_ns < cpu_ns) {
        const struct sample rest = {
            .node = builder_synthetic_frame(import->builder, NAME_UNSAMPLED),
            .owner = whole_process(import),
            .amount = (cpu_ns - sampled_ns) / NS_PER_SECOND,
        };
        builder_add_sample(import->builder, &rest);
    }
    return 1;
}

void import_sample(struct import *import, const struct recorded_sample *recorded, uint32_t callers)
{
    const struct format_sample *entry = &recorded->entry;
    struct sample sample = {.owner = import_owner(import, entry->ledger),
                            .amount = rint((double)entry->weight * import->weight_factor) /
                                      weights_per_unit(&import->recording->header),
                            .signals = entry->signals};
    sample.node = entry->place == FORMAT_PLACE_PROFILER
                      ? builder_synthetic_frame(import->builder, NAME_PROFILER)
                      : add_frame(import, callers, entry->place, FRAME_INTERRUPTED);
    sample.waiting = recorded->spent == SPENT_WAITING ? sample.amount : 0;
    sample.kernel = recorded->spent == SPENT_IN_KERNEL ? sample.amount : 0;
    builder_add_sample(import->builder, &sample);
}

static void add_samples(struct import *import, double factor)
{
    import->weight_factor = factor;
    VECTOR_EACH (recorded, import->recording->samples) {
        const struct format_sample *entry = &recorded->entry;
        /* A thread or a phase that was idle in a window still exists, for a filter to name. */
        import_owner(import, entry->ledger);
        if ((entry->weight != 0 || entry->signals != 0) &&
            import_elided_frame(import, recorded) == NULL)
            import_sample(import, recorded, import_stack(import, entry->parent));
    }
    import_elided_samples(import);
}

static void add_header(struct profile *profile, const struct format_header *header)
{
    const struct losses losses = {
        .calls = header->lost[FORMAT_LOST_CALLS],
        .samples = header->lost[FORMAT_LOST_SAMPLES],
        .truncated_stacks = header->lost[FORMAT_LOST_STACKS],
        .unsampled_threads = header->lost[FORMAT_LOST_TIMERS],
    };
    profile_add_losses(profile, &losses);
    profile->flags |= header->flags;
    if (!(header->flags & (FORMAT_FLAG_KERNEL_APART | FORMAT_FLAG_IDLE)))
        profile->flags |= FORMAT_FLAG_KERNEL_MIXED;
    profile->mode = MAX(profile->mode, (enum format_mode)header->mode);
    profile_add_period(profile, (double)header->period / weights_per_unit(header));
}

/* The notes hold no count, so that one of each serves for any number of processes. */
static void add_notes(struct profile *profile, const struct recording *recording)
{
    bool has_sums = false;
    VECTOR_EACH (ledger, recording->ledgers)
        has_sums |= ledger->summed > 1;
    if (has_sums)
        profile_add_note(profile,
                         "After the first %d of a process, finished threads were summed by name.",
                         FORMAT_THREADS_KEPT_APART);
    if (recording->header.flags & FORMAT_FLAG_ORIGINS_SPENT)
        profile_add_note(profile,
                         "OpenMP regions and tasks came from too many distinct stacks to record. "
                         "Self times are measured, but the totals of their callers are estimates.");
    if (recording->header.lost[FORMAT_LOST_MIDDLES] > 0)
        profile_add_note(profile,
                         "The stack budget (ARCPROF_STACK_BUDGET) was spent, so the middle of some "
                         "stacks is " NAME_ELIDED ". Each function's self and total time is kept. "
                         "Below " NAME_ELIDED ", callers' shares are lost and nesting is an "
                         "estimate, and so are the results of --focus and --exclude.");
}

void import_recording(const struct recording *recording, const struct image_context *context,
                      struct builder *builder, struct profile *profile)
{
    DURING("naming the addresses of", recording->file.path);
    struct import import = {
        .recording = recording,
        .builder = builder,
        .profile = profile,
        .read = builder_read_options(builder),
        .builds = new_indexes(recording->modules.count),
        .owners = new_indexes(recording->ledgers.count),
        .threads = new_indexes(recording->ledgers.count),
        .stacks = new_indexes(recording->frames.count),
    };
    add_header(profile, &recording->header);
    add_notes(profile, recording);
    add_process(&import, context);
    import_calls(&import);
    add_samples(&import, account_for_cpu_time(&import, context->cpu_before_ns));
    builder_place_workers(builder);
    import_timings(&import);
    import_traces(&import);
    free(import.builds);
    free(import.owners);
    free(import.threads);
    free(import.stacks);
    VECTOR_FREE(import.pending_frames);
    VECTOR_FREE(import.helpers);
}
