/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Copies each table in its own order, and translates the indexes that lead into the earlier ones.
 */
#include "model/merge/merge.h"

#include <math.h>
#include <sys/param.h>

#include "model/merge/state.h"
#include "support/memory.h"

static const char *pooled(const struct merge *merge, const char *text)
{
    return string_pool_add(&merge->sum->strings, text);
}

static void merge_header(struct profile *sum, const struct profile *part)
{
    sum->mode = MAX(sum->mode, part->mode);
    profile_add_period(sum, part->period);
    sum->window = fmax(sum->window, part->window);
    sum->bin_size = MAX(sum->bin_size, part->bin_size);
    sum->estimated |= part->estimated;
    sum->flags |= part->flags;
    profile_add_losses(sum, &part->lost);
    VECTOR_EACH (note, part->notes)
        profile_add_note(sum, "%s", *note);
}

static void merge_processes(const struct merge *merge, const bool *skipped)
{
    const struct profile *part = merge->part;
    for (uint32_t i = 0; i < part->processes.count; i++) {
        struct process process = part->processes.items[i];
        process.command = pooled(merge, process.command);
        process.host = pooled(merge, process.host);
        process.executable = translate(merge->modules, process.executable);
        merge->processes[i] =
            skipped != NULL && skipped[i] ? NONE : VECTOR_PUSH(merge->sum->processes, process);
    }
    for (uint32_t i = 0; i < part->threads.count; i++) {
        struct thread thread = part->threads.items[i];
        thread.process = merge->processes[thread.process];
        merge->threads[i] = NONE;
        if (wants(merge, DETAIL_THREADS) && thread.process != NONE) {
            thread.name = pooled(merge, thread.name);
            merge->threads[i] = VECTOR_PUSH(merge->sum->threads, thread);
        }
    }
}

static uint32_t merge_owner(const struct merge *merge, struct owner owner)
{
    if (owner.process != NONE && merge->processes[owner.process] == NONE)
        return NONE;
    owner.process =
        wants(merge, DETAIL_PROCESSES) ? translate(merge->processes, owner.process) : NONE;
    owner.thread = translate(merge->threads, owner.thread);
    return profile_owner(merge->sum, &owner);
}

static void merge_owners(const struct merge *merge)
{
    const struct profile *part = merge->part;
    bool *dropped = NEW_ARRAY(bool, part->owners.count); /* owns only calls that are not kept */
    VECTOR_EACH (call, part->calls)
        dropped[call->owner] = true;
    VECTOR_EACH (call, part->calls)
        dropped[call->owner] &= !keeps_call(merge, call);
    VECTOR_EACH (sample, part->samples)
        dropped[sample->owner] = false;
    for (uint32_t i = 0; i < part->owners.count; i++) {
        const struct owner *owner = &part->owners.items[i];
        merge->owners[i] = dropped[i] && owner->process == NONE ? NONE : merge_owner(merge, *owner);
    }
    free(dropped);
}

static void merge_samples_and_calls(const struct merge *merge)
{
    VECTOR_EACH (original, merge->part->samples) {
        struct sample sample = *original;
        sample.node = merge->nodes[sample.node];
        sample.owner = merge->owners[sample.owner];
        if (sample.owner != NONE)
            profile_add_sample(merge->sum, &sample);
    }
    VECTOR_EACH (original, merge->part->calls) {
        struct call call = *original;
        call.owner = merge->owners[call.owner];
        if (call.owner == NONE || !keeps_call(merge, &call))
            continue;
        call.callee = merge->functions[call.callee];
        call.site = merge_site(merge, call.site, call.callee);
        profile_add_call(merge->sum, &call);
    }
    VECTOR_EACH (block, merge->part->blocks)
        VECTOR_PUSH(merge->sum->blocks, {merge_site(merge, block->location, NONE), block->count});
}

static void merge_timings_and_events(const struct merge *merge)
{
    VECTOR_EACH (original, merge->part->timings) {
        struct timing timing = *original;
        timing.caller = translate(merge->functions, timing.caller);
        timing.callee = merge->functions[timing.callee];
        timing.owner = merge->owners[timing.owner];
        if (timing.owner != NONE)
            profile_add_timing(merge->sum, &timing);
    }
    VECTOR_EACH (original, merge->part->events) {
        struct event event = *original;
        event.function = merge->functions[event.function];
        event.owner = merge->owners[event.owner];
        if (event.owner != NONE && wants(merge, DETAIL_TRACE))
            VECTOR_PUSH(merge->sum->events, event);
    }
}

void profile_merge(struct profile *sum, const struct profile *part, const bool *skipped,
                   const struct naming_options *naming)
{
    struct merge merge = {.sum = sum, .part = part, .naming = naming};
    const struct {
        uint32_t **table, count;
    } translations[] = {
        {&merge.modules, part->modules.count},     {&merge.sources, part->sources.count},
        {&merge.functions, part->functions.count}, {&merge.bodies, part->inlined_bodies.count},
        {&merge.nodes, part->nodes.count},         {&merge.processes, part->processes.count},
        {&merge.threads, part->threads.count},     {&merge.owners, part->owners.count},
    };
    for (size_t i = 0; i < LENGTH_OF(translations); i++)
        *translations[i].table = NEW_ARRAY(uint32_t, translations[i].count);
    merge.spans = NEW_ARRAY(struct span, part->locations.count);

    merge_header(sum, part);
    merge_code(&merge);
    merge_processes(&merge, skipped);
    merge_owners(&merge);
    merge_samples_and_calls(&merge);
    merge_timings_and_events(&merge);

    for (size_t i = 0; i < LENGTH_OF(translations); i++)
        free(*translations[i].table);
    free(merge.spans);
    VECTOR_FREE(merge.levels);
}
