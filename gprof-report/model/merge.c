/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Copies each table in its own order, and translates the indexes that lead into the earlier ones.
 */
#include "model/merge.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "support/memory.h"

struct merge {
    struct profile *sum;
    const struct profile *part;
    const struct naming_options *naming;
    /* From the part's indexes to the sum's; NONE for what is left out. */
    uint32_t *modules, *sources, *functions, *bodies, *locations, *nodes;
    uint32_t *processes, *threads, *owners;
};

static bool wants(const struct merge *merge, enum detail detail)
{
    return (merge->sum->detail & detail) != 0;
}

static uint32_t translate(const uint32_t *table, uint32_t index)
{
    return index == NONE ? NONE : table[index];
}

static const char *pooled(const struct merge *merge, const char *text)
{
    return string_pool_add(&merge->sum->strings, text);
}

static void merge_header(struct profile *sum, const struct profile *part)
{
    sum->mode = MAX(sum->mode, part->mode);
    sum->period = fmax(sum->period, part->period);
    sum->bin_size = MAX(sum->bin_size, part->bin_size);
    sum->estimated |= part->estimated;
    sum->flags |= part->flags;
    struct losses *lost = &sum->lost;
    lost->calls = count_sum(lost->calls, part->lost.calls);
    lost->samples = count_sum(lost->samples, part->lost.samples);
    lost->truncated_stacks = count_sum(lost->truncated_stacks, part->lost.truncated_stacks);
    lost->unsampled_threads = count_sum(lost->unsampled_threads, part->lost.unsampled_threads);
    VECTOR_EACH (note, part->notes)
        profile_add_note(sum, "%s", *note);
}

static void merge_files(const struct merge *merge)
{
    const struct profile *part = merge->part;
    for (uint32_t i = 0; i < part->modules.count; i++)
        merge->modules[i] = profile_module(merge->sum, &part->modules.items[i]);
    for (uint32_t i = 0; i < part->sources.count; i++) {
        const struct source *source = &part->sources.items[i];
        merge->sources[i] =
            wants(merge, DETAIL_LINES) ? profile_source(merge->sum, source->path) : NONE;
        if (!wants(merge, DETAIL_SOURCE_TEXT) || source->text == NULL)
            continue;
        struct source *copy = &merge->sum->sources.items[merge->sources[i]];
        if (copy->text == NULL) {
            copy->text = pooled(merge, source->text);
            copy->text_size = strlen(copy->text);
        }
    }
}

static bool keeps_call(const struct merge *merge, const struct call *call)
{
    return call->count > 0 || call->uncounted || wants(merge, DETAIL_STATIC_CALLS);
}

static void mark(bool *used, uint32_t index)
{
    if (index != NONE)
        used[index] = true;
}

static void mark_used(const struct merge *merge, bool *locations, bool *functions)
{
    const struct profile *part = merge->part;
    VECTOR_EACH (node, part->nodes)
        mark(locations, node->location);
    VECTOR_EACH (block, part->blocks)
        mark(locations, block->location);
    VECTOR_EACH (call, part->calls) {
        if (keeps_call(merge, call)) {
            mark(locations, call->site);
            mark(functions, call->callee);
        }
    }
    VECTOR_EACH (timing, part->timings) {
        mark(functions, timing->caller);
        mark(functions, timing->callee);
    }
    VECTOR_EACH (event, part->events)
        mark(functions, event->function);
    for (uint32_t i = 0; i < part->locations.count; i++)
        if (locations[i])
            mark(functions, part->locations.items[i].function);
}

static uint32_t merge_function(const struct merge *merge, struct function function)
{
    function.module = translate(merge->modules, function.module);
    function.source = translate(merge->sources, function.source);
    if (!wants(merge, DETAIL_LINES))
        function.line = 0;
    if (!wants(merge, DETAIL_INLINED_MARKS))
        function.flags &= ~(uint32_t)FUNCTION_ALSO_INLINED;
    if (merge->naming->demangling == DEMANGLE_NONE)
        function.name = function.symbol;
    return profile_function(merge->sum, &function);
}

static uint32_t merge_body(const struct merge *merge, struct inlined_body body)
{
    if (!wants(merge, DETAIL_INLINE_CHAINS))
        return NONE;
    body.call_source = translate(merge->sources, body.call_source);
    body.outer = translate(merge->bodies, body.outer);
    return profile_inlined_body(merge->sum, &body);
}

static uint32_t merge_location(const struct merge *merge, const struct location *location)
{
    const struct location copy = {
        .function = merge->functions[location->function],
        .source = translate(merge->sources, location->source),
        .line = wants(merge, DETAIL_LINES) ? location->line : 0,
        .inlined = translate(merge->bodies, location->inlined),
        .address = wants(merge, DETAIL_ADDRESSES) ? location->address : 0,
    };
    return profile_location(merge->sum, &copy);
}

static void merge_code(const struct merge *merge)
{
    const struct profile *part = merge->part;
    bool *used_locations = NEW_ARRAY(bool, part->locations.count);
    bool *used_functions = NEW_ARRAY(bool, part->functions.count);
    mark_used(merge, used_locations, used_functions);
    for (uint32_t i = 0; i < part->functions.count; i++)
        if (used_functions[i] || wants(merge, DETAIL_UNUSED))
            merge->functions[i] = merge_function(merge, part->functions.items[i]);
    for (uint32_t i = 0; i < part->inlined_bodies.count; i++)
        merge->bodies[i] = merge_body(merge, part->inlined_bodies.items[i]);
    for (uint32_t i = 0; i < part->locations.count; i++)
        if (used_locations[i] || wants(merge, DETAIL_UNUSED))
            merge->locations[i] = merge_location(merge, &part->locations.items[i]);
    for (uint32_t i = 0; i < part->nodes.count; i++) {
        const struct node *node = &part->nodes.items[i];
        merge->nodes[i] = profile_node(merge->sum, translate(merge->nodes, node->parent),
                                       merge->locations[node->location]);
    }
    free(used_locations);
    free(used_functions);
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
        call.site = translate(merge->locations, call.site);
        call.callee = merge->functions[call.callee];
        call.owner = merge->owners[call.owner];
        if (call.owner != NONE && keeps_call(merge, &call))
            profile_add_call(merge->sum, &call);
    }
    VECTOR_EACH (block, merge->part->blocks)
        VECTOR_PUSH(merge->sum->blocks, {merge->locations[block->location], block->count});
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
        {&merge.locations, part->locations.count}, {&merge.nodes, part->nodes.count},
        {&merge.processes, part->processes.count}, {&merge.threads, part->threads.count},
        {&merge.owners, part->owners.count},
    };
    for (size_t i = 0; i < LENGTH_OF(translations); i++)
        *translations[i].table = NEW_ARRAY(uint32_t, translations[i].count);

    merge_header(sum, part);
    merge_files(&merge);
    merge_code(&merge);
    merge_processes(&merge, skipped);
    for (uint32_t i = 0; i < part->owners.count; i++)
        merge.owners[i] = merge_owner(&merge, part->owners.items[i]);
    merge_samples_and_calls(&merge);
    merge_timings_and_events(&merge);

    for (size_t i = 0; i < LENGTH_OF(translations); i++)
        free(*translations[i].table);
}
