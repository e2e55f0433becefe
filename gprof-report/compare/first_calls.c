/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The runtime numbers each arc when it first sees it, so the order needs no trace. */
#include "compare/first_calls.h"

#include "support/memory.h"

static int compare_moments(const struct first_call *a, const struct first_call *b)
{
    const int order = COMPARE(a->process_start_ns, b->process_start_ns);
    return order != 0 ? order : COMPARE(a->order, b->order);
}

static int compare_first_calls(const void *left, const void *right)
{
    const struct first_call *a = left, *b = right;
    int order = compare_moments(a, b);
    if (order == 0)
        order = COMPARE(a->tail_depth, b->tail_depth);
    return order != 0 ? order : COMPARE(a->function, b->function);
}

/* Parallel to profile.functions. `function` is NONE where no call has an order. */
static struct first_call *earliest_calls(const struct profile *profile, bool *called)
{
    struct first_call *earliest = NEW_ARRAY(struct first_call, profile->code->functions.count);
    for (uint32_t i = 0; i < profile->code->functions.count; i++)
        earliest[i].function = NONE;
    VECTOR_EACH (call, profile->calls) {
        /* The first call of a library function may have been one that was not counted. */
        if ((call->count == 0 && !call->uncounted) ||
            (profile->code->functions.items[call->callee].flags &
             (FUNCTION_COUNTED | FUNCTION_PARTLY_COUNTED)) == FUNCTION_PARTLY_COUNTED)
            continue;
        called[call->callee] = true;
        if (call->process_start_ns == 0 && call->order == 0)
            continue;
        const struct first_call candidate = {
            .function = call->callee,
            .caller = profile_location_function(profile, call->site),
            .process_start_ns = call->process_start_ns,
            .order = call->order,
        };
        struct first_call *known = &earliest[call->callee];
        if (known->function == NONE || compare_moments(&candidate, known) < 0)
            *known = candidate;
    }
    return earliest;
}

static uint32_t tail_depth_of(const struct first_call *earliest, const struct first_call *call)
{
    enum { LONGEST_CHAIN = 64 }; /* also ends a loop in a damaged file */
    uint32_t depth = 0;
    for (; depth < LONGEST_CHAIN && call->caller != NONE; depth++) {
        const struct first_call *outer = &earliest[call->caller];
        if (outer->function == NONE || compare_moments(outer, call) != 0)
            break;
        call = outer;
    }
    return depth;
}

struct first_calls first_calls_compute(const struct profile *profile)
{
    const uint32_t functions = profile->code->functions.count;
    bool *called = NEW_ARRAY(bool, functions);
    struct first_call *earliest = earliest_calls(profile, called);
    struct first_calls result = {.items = NEW_ARRAY(struct first_call, functions)};
    for (uint32_t i = 0; i < functions; i++) {
        if (earliest[i].function != NONE) {
            earliest[i].tail_depth = tail_depth_of(earliest, &earliest[i]);
            result.items[result.count++] = earliest[i];
        } else if (called[i]) {
            result.unordered++;
        }
    }
    qsort(result.items, result.count, sizeof *result.items, compare_first_calls);
    free(earliest);
    free(called);
    return result;
}
