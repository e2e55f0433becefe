/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Builds the model, keeping one copy of each item. */
#include "model/profile.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "support/file.h"
#include "support/index_map.h"
#include "support/memory.h"

/* Keys hold pooled strings by address. One longer than two words goes through `pairs`. */
struct profile_index {
    struct map pairs, modules, sources, functions, inlined_bodies, locations, owners, timings,
        notes;
    struct index_map bare_locations; /* those with no address, of which a function has few */
    struct index_map nodes, samples, calls;
};

static const char *pooled(struct profile *profile, const char *text)
{
    return string_pool_add(&profile->strings, text);
}

/* One number that stands for two words. */
static uint32_t pair_id(struct profile *profile, uint64_t first, uint64_t second)
{
    uint32_t *id = map_entry(&profile->index->pairs, first, second);
    if (*id == NONE)
        *id = (uint32_t)profile->index->pairs.count;
    return *id;
}

void profile_init(struct profile *profile, uint32_t detail)
{
    if (detail & DETAIL_INLINE_LATER)
        detail |= DETAIL_INLINE_CHAINS;
    if (detail & (DETAIL_INLINE_CHAINS | DETAIL_INLINE_ROWS | DETAIL_SOURCE_TEXT))
        detail |= DETAIL_LINES;
    if (detail & (DETAIL_LINES | DETAIL_ASSEMBLY))
        detail |= DETAIL_ADDRESSES;
    if (detail & DETAIL_TRACE)
        detail |= DETAIL_THREADS;
    if (detail & DETAIL_THREADS)
        detail |= DETAIL_PROCESSES;
    *profile = (struct profile){.detail = detail, .index = NEW_ARRAY(struct profile_index, 1)};
}

static void index_free(struct profile_index *index)
{
    struct map *maps[] = {&index->pairs,     &index->modules,        &index->sources,
                          &index->functions, &index->inlined_bodies, &index->locations,
                          &index->owners,    &index->timings,        &index->notes};
    for (size_t i = 0; i < LENGTH_OF(maps); i++)
        map_free(maps[i]);
    index_map_free(&index->bare_locations);
    free(index);
}

void profile_free(struct profile *profile)
{
    VECTOR_FREE(profile->notes);
    VECTOR_FREE(profile->modules);
    VECTOR_FREE(profile->sources);
    VECTOR_FREE(profile->functions);
    VECTOR_FREE(profile->inlined_bodies);
    VECTOR_FREE(profile->locations);
    VECTOR_FREE(profile->nodes);
    VECTOR_FREE(profile->processes);
    VECTOR_FREE(profile->threads);
    VECTOR_FREE(profile->owners);
    VECTOR_FREE(profile->samples);
    VECTOR_FREE(profile->calls);
    VECTOR_FREE(profile->blocks);
    VECTOR_FREE(profile->gmon_files);
    VECTOR_FREE(profile->timings);
    VECTOR_FREE(profile->events);
    VECTOR_FREE(profile->assembly.functions);
    VECTOR_FREE(profile->assembly.stretches);
    VECTOR_FREE(profile->assembly.lines);
    string_pool_free(&profile->strings);
    if (profile->index != NULL) {
        profile_clear_measurements(profile);
        index_free(profile->index);
    }
    profile->index = NULL;
}

uint32_t profile_module(struct profile *profile, const struct module *module)
{
    struct module copy = *module;
    copy.path = pooled(profile, module->path);
    copy.name = pooled(profile, module->name ? module->name : path_base_name(module->path));
    copy.build_id = pooled(profile, module->build_id);
    uint32_t *index = map_entry(&profile->index->modules, (uintptr_t)copy.path, 0);
    if (*index == NONE)
        *index = VECTOR_PUSH(profile->modules, copy);
    struct module *known = &profile->modules.items[*index];
    known->mixed_builds |= copy.mixed_builds || known->build_id != copy.build_id;
    return *index;
}

uint32_t profile_source(struct profile *profile, const char *path)
{
    path = pooled(profile, path);
    uint32_t *index = map_entry(&profile->index->sources, (uintptr_t)path, 0);
    if (*index == NONE)
        *index = VECTOR_PUSH(profile->sources, {.path = path});
    return *index;
}

uint32_t profile_function(struct profile *profile, const struct function *function)
{
    struct function copy = *function;
    copy.name = pooled(profile, function->name);
    copy.symbol = function->symbol && function->symbol != function->name
                      ? pooled(profile, function->symbol)
                      : copy.name;
    copy.unit = pooled(profile, function->unit);
    const uint32_t scope = pair_id(profile, (uintptr_t)copy.unit, copy.module);
    uint32_t *index = map_entry(&profile->index->functions, (uintptr_t)copy.symbol, scope);
    if (*index == NONE)
        *index = VECTOR_PUSH(profile->functions, copy);
    profile->functions.items[*index].flags |= copy.flags & (FUNCTION_COUNTED | FUNCTION_ENTERED);
    return *index;
}

uint32_t profile_inlined_body(struct profile *profile, const struct inlined_body *body)
{
    struct inlined_body copy = *body;
    copy.name = pooled(profile, body->name);
    const uint32_t call = pair_id(profile, PAIR(copy.call_source, copy.call_line), copy.function);
    uint32_t *index =
        map_entry(&profile->index->inlined_bodies, (uintptr_t)copy.name, PAIR(call, copy.outer));
    if (*index == NONE)
        *index = VECTOR_PUSH(profile->inlined_bodies, copy);
    return *index;
}

uint32_t profile_location(struct profile *profile, const struct location *location)
{
    const uint32_t line =
        pair_id(profile, PAIR(location->source, location->line), location->inlined);
    uint32_t *index =
        location->address == 0
            ? index_map_entry(&profile->index->bare_locations, location->function, line)
            : map_entry(&profile->index->locations, PAIR(location->function, line),
                        location->address);
    if (*index == NONE)
        *index = VECTOR_PUSH(profile->locations, *location);
    return *index;
}

uint32_t profile_node(struct profile *profile, uint32_t parent, uint32_t location)
{
    uint32_t *index = index_map_entry(&profile->index->nodes, parent, location);
    if (*index == NONE)
        *index = VECTOR_PUSH(profile->nodes, {parent, location});
    return *index;
}

uint32_t profile_owner(struct profile *profile, const struct owner *owner)
{
    struct owner copy = *owner;
    copy.phase = pooled(profile, owner->phase);
    uint32_t *index =
        map_entry(&profile->index->owners, PAIR(copy.process, copy.thread), (uintptr_t)copy.phase);
    if (*index == NONE)
        *index = VECTOR_PUSH(profile->owners, copy);
    return *index;
}

uint32_t profile_synthetic_root(struct profile *profile, const char *name)
{
    const struct function function = {
        .name = name, .module = NONE, .source = NONE, .flags = FUNCTION_SYNTHETIC};
    const struct location location = {
        .function = profile_function(profile, &function), .source = NONE, .inlined = NONE};
    return profile_node(profile, NONE, profile_location(profile, &location));
}

uint64_t count_sum(uint64_t left, uint64_t right)
{
    return left > UINT64_MAX - right ? UINT64_MAX : left + right;
}

void profile_add_sample(struct profile *profile, const struct sample *sample)
{
    uint32_t *index = index_map_entry(&profile->index->samples, sample->node, sample->owner);
    if (*index == NONE) {
        *index = VECTOR_PUSH(profile->samples, *sample);
        return;
    }
    struct sample *sum = &profile->samples.items[*index];
    sum->amount += sample->amount;
    sum->waiting += sample->waiting;
    sum->signals = count_sum(sum->signals, sample->signals);
}

static bool called_earlier(const struct call *call, const struct call *other)
{
    if (call->process_start_ns == 0 && call->order == 0)
        return false;
    if (other->process_start_ns == 0 && other->order == 0)
        return true;
    return call->process_start_ns != other->process_start_ns
               ? call->process_start_ns < other->process_start_ns
               : call->order < other->order;
}

void profile_add_call(struct profile *profile, const struct call *call)
{
    uint32_t *index =
        index_map_entry(&profile->index->calls, call->site, PAIR(call->callee, call->owner));
    if (*index == NONE) {
        *index = VECTOR_PUSH(profile->calls, *call);
        return;
    }
    struct call *sum = &profile->calls.items[*index];
    sum->count = count_sum(sum->count, call->count);
    sum->uncounted |= call->uncounted;
    if (called_earlier(call, sum)) {
        sum->process_start_ns = call->process_start_ns;
        sum->order = call->order;
    }
}

void timing_add(struct timing *sum, const struct timing *timing)
{
    if (sum->calls == 0) {
        *sum = *timing;
        return;
    }
    sum->calls = count_sum(sum->calls, timing->calls);
    sum->total += timing->total;
    sum->outermost += timing->outermost;
    sum->self += timing->self;
    sum->min = fmin(sum->min, timing->min);
    sum->max = fmax(sum->max, timing->max);
    for (size_t i = 0; i < TIMING_BUCKETS; i++)
        sum->buckets[i] = count_sum(sum->buckets[i], timing->buckets[i]);
}

void profile_add_timing(struct profile *profile, const struct timing *timing)
{
    if (timing->calls == 0)
        return;
    uint32_t *index =
        map_entry(&profile->index->timings, PAIR(timing->caller, timing->callee), timing->owner);
    if (*index == NONE)
        *index = VECTOR_PUSH(profile->timings, *timing);
    else
        timing_add(&profile->timings.items[*index], timing);
}

void profile_add_note(struct profile *profile, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = string_format_list(format, arguments);
    va_end(arguments);
    const char *note = pooled(profile, text);
    free(text);
    uint32_t *index = map_entry(&profile->index->notes, (uintptr_t)note, 0);
    if (*index == NONE)
        *index = VECTOR_PUSH(profile->notes, note);
}

void profile_add_period(struct profile *profile, double period)
{
    if (period > 0 && profile->period > 0 && fabs(period / profile->period - 1) > 1e-6)
        profile_add_note(profile, "The inputs were sampled at different rates; each sample is "
                                  "weighted by its own.");
    profile->period = fmax(profile->period, period);
}

void profile_add_losses(struct profile *profile, const struct losses *losses)
{
    struct losses *lost = &profile->lost;
    lost->calls = count_sum(lost->calls, losses->calls);
    lost->samples = count_sum(lost->samples, losses->samples);
    lost->truncated_stacks = count_sum(lost->truncated_stacks, losses->truncated_stacks);
    lost->unsampled_threads = count_sum(lost->unsampled_threads, losses->unsampled_threads);
}

bool profile_lacks_hooks(const struct profile *profile)
{
    if (profile->calls.count > 0 || profile->lost.calls > 0 || profile->window > 0 ||
        profile_is_fragment(profile) ||
        (profile->flags & (FORMAT_FLAG_HOOKS_BYPASSED | FORMAT_FLAG_WAS_PAUSED)))
        return false;
    VECTOR_EACH (function, profile->functions)
        if (function->flags & FUNCTION_COUNTED)
            return false;
    return true;
}

void profile_clear_measurements(struct profile *profile)
{
    profile->nodes.count = profile->samples.count = profile->calls.count = 0;
    index_map_free(&profile->index->nodes);
    index_map_free(&profile->index->samples);
    index_map_free(&profile->index->calls);
}

const char *clock_name(enum format_clock clock)
{
    static const char *const names[] = {FORMAT_CLOCK_NAMES};
    return names[clock];
}

const char *profile_unit(const struct profile *profile)
{
    return profile_is_time(profile) ? "seconds" : clock_name(profile->clock);
}

struct location profile_entry_location(const struct profile *profile, uint32_t function)
{
    const struct function *entered = &profile->functions.items[function];
    return (struct location){.function = function,
                             .source = entered->source,
                             .line = entered->line,
                             .inlined = NONE,
                             .address = entered->address};
}

bool function_is_stub(const struct function *function)
{
    return strstr(function->symbol, "@plt") != NULL;
}
