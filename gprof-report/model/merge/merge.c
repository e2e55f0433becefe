/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Copies each table in its own order, and translates the indexes that lead into the earlier ones.
 */
#include "model/merge/merge.h"

#include <math.h>
#include <sys/param.h>

#include "model/merge/state.h"
#include "support/memory.h"

static void merge_header(struct profile *sum, const struct profile *addend)
{
    sum->clock = addend->clock;
    sum->mode = MAX(sum->mode, addend->mode);
    profile_add_period(sum, addend->period);
    sum->window = fmax(sum->window, addend->window);
    sum->bin_size = MAX(sum->bin_size, addend->bin_size);
    sum->estimated |= addend->estimated;
    sum->flags |= addend->flags;
    if (addend->samples.count > 0 && !profile_knows_kernel(addend))
        sum->flags |= FORMAT_FLAG_KERNEL_MIXED;
    profile_add_losses(sum, &addend->lost);
    VECTOR_EACH (note, addend->notes)
        profile_add_note(sum, "%s", *note);
    VECTOR_EACH (original, addend->gmon_files) {
        struct gmon_file file = *original;
        file.path = profile_string(sum, file.path);
        VECTOR_PUSH(sum->gmon_files, file);
    }
}

static void merge_counting(const struct merge *merge)
{
    VECTOR_EACH (original, merge->addend->omissions) {
        struct omission omission = *original;
        omission.module = merge->modules[omission.module];
        profile_add_omission(merge->sum, &omission);
    }
    VECTOR_EACH (request, merge->addend->count_requests)
        profile_add_count_request(merge->sum, request->name, request->matched);
}

static void merge_processes(const struct merge *merge, const bool *skipped)
{
    const struct profile *addend = merge->addend;
    for (uint32_t i = 0; i < addend->processes.count; i++) {
        struct process process = addend->processes.items[i];
        process.command = profile_string(merge->sum, process.command);
        process.host = profile_string(merge->sum, process.host);
        process.executable = renumbered(merge->modules, process.executable);
        merge->processes[i] =
            skipped != NULL && skipped[i] ? NONE : VECTOR_PUSH(merge->sum->processes, process);
    }
    for (uint32_t i = 0; i < addend->threads.count; i++) {
        struct thread thread = addend->threads.items[i];
        thread.process = merge->processes[thread.process];
        if (merge->read.threads && thread.process != NONE) {
            thread.name = profile_string(merge->sum, thread.name);
            merge->threads[i] = VECTOR_PUSH(merge->sum->threads, thread);
        }
    }
}

static uint32_t merge_owner(const struct merge *merge, struct owner owner)
{
    if (owner.process != NONE && merge->processes[owner.process] == NONE)
        return NONE;
    owner.process = merge->read.processes ? renumbered(merge->processes, owner.process) : NONE;
    owner.thread = renumbered(merge->threads, owner.thread);
    return profile_owner(merge->sum, &owner);
}

static void merge_owners(const struct merge *merge)
{
    const struct profile *addend = merge->addend;
    bool *dropped = NEW_ARRAY(bool, addend->owners.count); /* owns only calls that are not kept */
    VECTOR_EACH (call, addend->calls)
        dropped[call->owner] = true;
    VECTOR_EACH (call, addend->calls)
        dropped[call->owner] &= !keeps_call(merge, call);
    VECTOR_EACH (sample, addend->samples)
        dropped[sample->owner] = false;
    for (uint32_t i = 0; i < addend->owners.count; i++) {
        const struct owner *owner = &addend->owners.items[i];
        merge->owners[i] = dropped[i] && owner->process == NONE ? NONE : merge_owner(merge, *owner);
    }
    free(dropped);
}

static void merge_samples_and_calls(const struct merge *merge)
{
    for (uint32_t i = 0; i < merge->addend->nodes.count; i++) {
        const struct node node = merge->addend->nodes.items[i];
        merge->nodes[i] = profile_node(merge->sum, renumbered(merge->nodes, node.parent),
                                       merge->locations[node.location]);
    }
    VECTOR_EACH (original, merge->addend->samples) {
        struct sample sample = *original;
        sample.node = merge->nodes[sample.node];
        sample.owner = merge->owners[sample.owner];
        if (sample.owner != NONE)
            profile_add_sample(merge->sum, &sample);
    }
    VECTOR_EACH (original, merge->addend->calls) {
        struct call call = *original;
        call.owner = merge->owners[call.owner];
        if (call.owner == NONE || !keeps_call(merge, &call))
            continue;
        call.callee = merge->functions[call.callee];
        call.site = renumbered(merge->locations, call.site);
        profile_add_call(merge->sum, &call);
    }
    VECTOR_EACH (block, merge->addend->blocks)
        VECTOR_PUSH(merge->sum->blocks, {merge->locations[block->location], block->count});
}

static void merge_timings_and_events(const struct merge *merge)
{
    VECTOR_EACH (original, merge->addend->timings) {
        struct timing timing = *original;
        timing.caller = renumbered(merge->functions, timing.caller);
        timing.callee = merge->functions[timing.callee];
        timing.owner = merge->owners[timing.owner];
        if (timing.owner != NONE)
            profile_add_timing(merge->sum, &timing);
    }
    VECTOR_EACH (original, merge->addend->events) {
        struct event event = *original;
        event.function = merge->functions[event.function];
        event.owner = merge->owners[event.owner];
        if (event.owner != NONE && merge->read.events)
            VECTOR_PUSH(merge->sum->events, event);
    }
}

void profile_merge(struct profile *sum, const struct profile *addend,
                   const struct merge_options *options)
{
    const struct code *code = addend->code;
    struct merge merge = {.sum = sum,
                          .code = profile_edit_code(sum),
                          .addend = addend,
                          .read = read_options_completed(options->read),
                          .mangled = options->mangled};
    const struct {
        uint32_t **table, count;
    } translations[] = {
        {&merge.modules, code->modules.count},       {&merge.sources, code->sources.count},
        {&merge.functions, code->functions.count},   {&merge.bodies, code->inlined_bodies.count},
        {&merge.locations, code->locations.count},   {&merge.nodes, addend->nodes.count},
        {&merge.processes, addend->processes.count}, {&merge.threads, addend->threads.count},
        {&merge.owners, addend->owners.count},
    };
    for (size_t i = 0; i < LENGTH_OF(translations); i++)
        *translations[i].table = new_indexes(translations[i].count);

    merge_header(sum, addend);
    merge_code(&merge);
    merge_counting(&merge);
    merge_processes(&merge, options->skipped);
    merge_owners(&merge);
    merge_samples_and_calls(&merge);
    merge_timings_and_events(&merge);

    for (size_t i = 0; i < LENGTH_OF(translations); i++)
        free(*translations[i].table);
}
