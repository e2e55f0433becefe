/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tests a finished profile once, so that no view has to. */
#include <math.h>
#include <string.h>

#include "model/profile.h"

#define IN(index, vector) ((index) < profile->vector.count)
#define IN_OR_NONE(index, vector) ((index) == NONE || IN(index, vector))

/* Returns from the caller unless `condition` holds for each `item`, whose index is `i`. */
#define REQUIRE_EACH(vector, condition)                                                            \
    for (uint32_t i = 0; i < profile->vector.count; i++) {                                         \
        const __typeof__(*profile->vector.items) *item = &profile->vector.items[i];                \
        if (!(condition))                                                                          \
            return fail(error, "the profile is inconsistent at entry %u of its %s", i,             \
                        table_name(#vector));                                                      \
    }

static const char *table_name(const char *expression)
{
    const char *arrow = strchr(expression, '>');
    return arrow != NULL ? arrow + 1 : expression;
}

static bool is_amount(double amount)
{
    return isfinite(amount) && amount >= 0;
}

static bool check_code(const struct profile *profile, struct error *error)
{
    REQUIRE_EACH(code->modules, item->path && item->name)
    REQUIRE_EACH(code->sources, item->path)
    REQUIRE_EACH(code->functions, item->name && item->symbol &&
                                      IN_OR_NONE(item->module, code->modules) &&
                                      IN_OR_NONE(item->source, code->sources))
    REQUIRE_EACH(code->inlined_bodies, item->name && IN_OR_NONE(item->call_source, code->sources) &&
                                           IN_OR_NONE(item->function, code->functions) &&
                                           (item->outer == NONE || item->outer < i))
    REQUIRE_EACH(code->locations, IN(item->function, code->functions) &&
                                      IN_OR_NONE(item->source, code->sources) &&
                                      IN_OR_NONE(item->inlined, code->inlined_bodies))
    return true;
}

static bool check_owners(const struct profile *profile, struct error *error)
{
    REQUIRE_EACH(processes, item->command && item->host && item->ended <= ENDED_ABRUPTLY &&
                                IN_OR_NONE(item->executable, code->modules))
    REQUIRE_EACH(threads, item->name && IN(item->process, processes))
    REQUIRE_EACH(owners, IN_OR_NONE(item->process, processes) && IN_OR_NONE(item->thread, threads))
    REQUIRE_EACH(omissions, IN(item->module, code->modules))
    REQUIRE_EACH(count_requests, item->name)
    return true;
}

static bool check_measurements(const struct profile *profile, struct error *error)
{
    REQUIRE_EACH(nodes,
                 IN(item->location, code->locations) && (item->parent == NONE || item->parent < i))
    REQUIRE_EACH(samples, IN(item->node, nodes) && IN(item->owner, owners) &&
                              is_amount(item->amount) && is_amount(item->waiting) &&
                              is_amount(item->kernel))
    REQUIRE_EACH(calls, IN_OR_NONE(item->site, code->locations) &&
                            IN(item->callee, code->functions) && IN(item->owner, owners))
    REQUIRE_EACH(blocks, IN(item->location, code->locations))
    return true;
}

static bool check_timed(const struct profile *profile, struct error *error)
{
    REQUIRE_EACH(timings, IN_OR_NONE(item->caller, code->functions) &&
                              IN(item->callee, code->functions) && IN(item->owner, owners) &&
                              is_amount(item->total) && is_amount(item->outermost) &&
                              is_amount(item->self) && is_amount(item->min) && is_amount(item->max))
    REQUIRE_EACH(events, IN(item->function, code->functions) && IN(item->owner, owners))
    return true;
}

bool profile_check(const struct profile *profile, struct error *error)
{
    if (profile->clock >= FORMAT_CLOCK_COUNT || profile->mode > FORMAT_MODE_TRACE ||
        !is_amount(profile->period))
        return fail(error, "the profile has no valid clock, mode and period");
    return check_code(profile, error) && check_owners(profile, error) &&
           check_measurements(profile, error) && check_timed(profile, error);
}

enum { MAX_INLINING = 4096 }; /* each level may become a frame of every stack through it */

static uint32_t deepest_inlining(const struct profile *profile)
{
    uint32_t *depths = NEW_ARRAY(uint32_t, profile->code->inlined_bodies.count), deepest = 0;
    for (uint32_t i = 0; i < profile->code->inlined_bodies.count; i++) {
        const uint32_t outer = profile->code->inlined_bodies.items[i].outer;
        depths[i] = outer == NONE ? 1 : depths[outer] + 1;
        deepest = depths[i] > deepest ? depths[i] : deepest;
    }
    free(depths);
    return deepest;
}

bool profile_check_untrusted(const struct profile *profile, struct error *error)
{
    if (!profile_check(profile, error))
        return false;
    if (deepest_inlining(profile) > MAX_INLINING)
        return fail(error, "inlining is more than %d levels deep", MAX_INLINING);
    VECTOR_EACH (module, profile->code->modules)
        if (module->pointer_size != 0 && module->pointer_size != sizeof(uint32_t) &&
            module->pointer_size != sizeof(uint64_t))
            return fail(error, "a module has pointers of %u bytes", module->pointer_size);
    VECTOR_EACH (process, profile->processes)
        if (process->rank < FORMAT_NO_RANK)
            return fail(error, "a process has the rank %d", process->rank);
    VECTOR_EACH (owner, profile->owners)
        if (owner->thread != NONE &&
            profile->threads.items[owner->thread].process != owner->process)
            return fail(error, "a thread belongs to two processes");
    VECTOR_EACH (sample, profile->samples)
        if (sample->waiting > sample->amount * (1 + 1e-9))
            return fail(error, "a sample waits for longer than it lasts");
    VECTOR_EACH (sample, profile->samples)
        if (sample->kernel > sample->amount * (1 + 1e-9))
            return fail(error, "a sample is in the kernel for longer than it lasts");
    return true;
}
