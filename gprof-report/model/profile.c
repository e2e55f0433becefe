/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Makes, shares and frees profiles, and adds measurements to them. */
#include "model/profile.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "support/index_map.h"
#include "support/memory.h"

/* The tables that say who ran and what was counted, and those that say what they did. */
#define EACH_OWNER_TABLE(DO)                                                                       \
    DO(processes), DO(threads), DO(owners), DO(gmon_files), DO(omissions), DO(count_requests)
#define EACH_MEASUREMENT(DO) DO(nodes), DO(samples), DO(calls), DO(blocks), DO(timings), DO(events)

struct profile_index {
    struct map owners, timings, notes;
    struct index_map nodes, samples, calls;
};

void profile_init(struct profile *profile)
{
    *profile = (struct profile){.code = code_create(), .index = NEW_ARRAY(struct profile_index, 1)};
}

static void add_pooled_note(struct profile *profile, const char *note)
{
    uint32_t *index = map_entry(&profile->index->notes, (uintptr_t)note, 0);
    if (*index == NONE)
        *index = VECTOR_PUSH(profile->notes, note);
}

#define COPY_TABLE(table) VECTOR_COPY(profile->table, from->table)
#define EMPTY_TABLE(table)                                                                         \
    profile->table = (__typeof__(profile->table))                                                  \
    {                                                                                              \
        0                                                                                          \
    }
#define FREE_TABLE(table) VECTOR_FREE(profile->table)

void profile_derive(struct profile *profile, const struct profile *from)
{
    *profile = *from;
    profile->code = code_share(from->code);
    profile->index = NEW_ARRAY(struct profile_index, 1);
    EACH_OWNER_TABLE(COPY_TABLE);
    EACH_MEASUREMENT(EMPTY_TABLE);
    EMPTY_TABLE(notes);
    VECTOR_EACH (note, from->notes)
        add_pooled_note(profile, *note);
}

void profile_copy(struct profile *profile, const struct profile *from)
{
    profile_derive(profile, from);
    EACH_MEASUREMENT(COPY_TABLE);
}

void profile_free(struct profile *profile)
{
    EACH_OWNER_TABLE(FREE_TABLE);
    EACH_MEASUREMENT(FREE_TABLE);
    FREE_TABLE(notes);
    if (profile->index != NULL) {
        profile_forget_indexes(profile);
        map_free(&profile->index->owners);
        map_free(&profile->index->timings);
        map_free(&profile->index->notes);
        free(profile->index);
    }
    code_release(profile->code);
    *profile = (struct profile){0};
}

struct code *profile_edit_code(struct profile *profile)
{
    if (profile->code->users > 1) {
        const struct code *shared = profile->code;
        profile->code = code_copy(shared);
        code_release(shared);
    }
    return (struct code *)profile->code;
}

const char *profile_string(struct profile *profile, const char *text)
{
    return string_pool_add(profile->code->strings, text);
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
    copy.phase = profile_string(profile, owner->phase);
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
    const struct location location = {.function =
                                          code_add_function(profile_edit_code(profile), &function),
                                      .source = NONE,
                                      .inlined = NONE};
    return profile_node(profile, NONE, code_add_location(profile_edit_code(profile), &location));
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
    sum->kernel += sample->kernel;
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
    sum->untraced = count_sum(sum->untraced, call->untraced);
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
    add_pooled_note(profile, profile_string(profile, text));
    free(text);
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
    uint64_t sum[sizeof *losses / sizeof(uint64_t)], more[LENGTH_OF(sum)];
    memcpy(sum, &profile->lost, sizeof sum);
    memcpy(more, losses, sizeof more);
    for (size_t i = 0; i < LENGTH_OF(sum); i++)
        sum[i] = count_sum(sum[i], more[i]);
    memcpy(&profile->lost, sum, sizeof sum);
}

bool profile_lacks_hooks(const struct profile *profile)
{
    if (profile->calls.count > 0 || profile->lost.calls > 0 || profile->window > 0 ||
        profile->omissions.count > 0 || profile->count_requests.count > 0 ||
        profile_is_fragment(profile) ||
        (profile->flags & (FORMAT_FLAG_HOOKS_BYPASSED | FORMAT_FLAG_WAS_PAUSED)))
        return false;
    VECTOR_EACH (function, profile->code->functions)
        if (function->flags & FUNCTION_COUNTED)
            return false;
    return true;
}

void profile_forget_indexes(struct profile *profile)
{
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
    const struct function *entered = &profile->code->functions.items[function];
    return (struct location){.function = function,
                             .source = entered->source,
                             .line = entered->line,
                             .inlined = NONE,
                             .address = entered->address};
}
