/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Propagates time from callees to callers, in proportion to call counts. */
#include "model/estimate.h"

#include <math.h>

#include "model/components.h"
#include "support/memory.h"

/* A function, or a cycle taken as one. */
struct lump {
    double calls; /* from outside */
    double self, total, waiting, kernel, signals;
    double inherited; /* the call-weighted fraction of its callers */
};

struct estimate {
    struct summary *summary;
    struct components components;
    struct lump *lumps; /* one for each component */
    double *fractions;  /* for each function: how much of its time is wanted */
};

/* The part of its callee's time that an arc carries. Where some callers were not counted, nothing
 * tells how much of that time is theirs, so no caller gets any. */
static double arc_share(const struct estimate *estimate, const struct arc *arc)
{
    const uint32_t *of = estimate->components.of;
    if (arc->calls == 0 || estimate->summary->functions[arc->callee].misses_callers ||
        (arc->caller != NONE && of[arc->caller] == of[arc->callee]))
        return 0;
    return (double)arc->calls / estimate->lumps[of[arc->callee]].calls;
}

static struct lump *callee_lump(const struct estimate *estimate, const struct arc *arc)
{
    return &estimate->lumps[estimate->components.of[arc->callee]];
}

static void count_outside_calls(struct estimate *estimate)
{
    const uint32_t *of = estimate->components.of;
    VECTOR_EACH (arc, estimate->summary->arcs) {
        if (arc->caller == NONE || of[arc->caller] != of[arc->callee])
            callee_lump(estimate, arc)->calls += (double)arc->calls;
    }
}

struct cycle {
    uint32_t component;
    const struct function *lowest;
};

static int compare_places(const struct function *a, const struct function *b)
{
    if (a->module != b->module)
        return COMPARE(a->module, b->module);
    return a->address != b->address ? COMPARE(a->address, b->address) : COMPARE(a, b);
}

static int compare_cycles(const void *left, const void *right)
{
    const struct cycle *a = left;
    const struct cycle *b = right;
    return compare_places(a->lowest, b->lowest);
}

/* Cycles are numbered in order of address, so that their numbers do not depend on the order of the
 * input's records. */
static void number_cycles(struct estimate *estimate, const struct profile *profile)
{
    const struct components *components = &estimate->components;
    VECTOR(struct cycle) cycles = {0};
    for (uint32_t component = 0; component < components->count; component++) {
        if (group_size(&components->members, component) < 2)
            continue;
        struct cycle cycle = {component, NULL};
        GROUP_EACH (member, components->members, component) {
            const struct function *function = &profile->code->functions.items[*member];
            if (cycle.lowest == NULL || compare_places(function, cycle.lowest) < 0)
                cycle.lowest = function;
        }
        VECTOR_PUSH(cycles, cycle);
    }
    VECTOR_SORT(cycles, compare_cycles);
    for (uint32_t i = 0; i < cycles.count; i++) {
        GROUP_EACH (member, components->members, cycles.items[i].component)
            estimate->summary->functions[*member].cycle = i + 1;
    }
    VECTOR_FREE(cycles);
}

static double chosen_fraction(const struct choice *choice, uint32_t function, double inherited)
{
    if (inherited == 0)
        return choice_admits(choice, function) ? 1 : 0;
    return choice_bars(choice, function) ? 0 : inherited;
}

static void hand_down(struct estimate *estimate, const struct arc *arc, double fraction)
{
    callee_lump(estimate, arc)->inherited += fraction * arc_share(estimate, arc);
}

static void choose_fractions(struct estimate *estimate, const struct choice *choice)
{
    const struct components *components = &estimate->components;
    VECTOR_EACH (arc, estimate->summary->arcs) {
        if (arc->caller == NONE && !choice->any_included)
            hand_down(estimate, arc, 1);
    }
    for (uint32_t component = components->count; component-- > 0;) {
        GROUP_EACH (member, components->members, component) {
            const double fraction =
                chosen_fraction(choice, *member, estimate->lumps[component].inherited);
            estimate->fractions[*member] = fraction;
            GROUP_EACH (arc, components->leaving, *member)
                hand_down(estimate, &estimate->summary->arcs.items[*arc], fraction);
        }
    }
}

/* Sets the arc's time, and returns the share of the callee that it carries. */
static double carry(const struct estimate *estimate, struct arc *arc, double caller_fraction)
{
    const double share = estimate->fractions[arc->callee] == 0 ? 0 : arc_share(estimate, arc);
    arc->self = caller_fraction * share * callee_lump(estimate, arc)->self;
    arc->total = caller_fraction * share * callee_lump(estimate, arc)->total;
    return share;
}

/* Adds up a function's total from its own time and its shares of its callees'. Components come in
 * an order that has every callee's lump complete by now. */
static void gather(struct estimate *estimate, uint32_t function)
{
    struct function_total *own = &estimate->summary->functions[function];
    const double fraction = estimate->fractions[function];
    double total = own->self;
    double waiting = own->self_waiting;
    double kernel = own->self_kernel;
    double signals = (double)own->self_signals;
    GROUP_EACH (index, estimate->components.leaving, function) {
        struct arc *arc = &estimate->summary->arcs.items[*index];
        const double share = carry(estimate, arc, fraction);
        const struct lump *callee = callee_lump(estimate, arc);
        total += share * callee->total;
        waiting += share * callee->waiting;
        kernel += share * callee->kernel;
        signals += share * callee->signals;
    }
    if (fraction != 0) {
        struct lump *lump = &estimate->lumps[estimate->components.of[function]];
        lump->self += own->self;
        lump->total += total;
        lump->waiting += waiting;
        lump->kernel += kernel;
        lump->signals += signals;
    }
    own->self *= fraction;
    own->self_kernel *= fraction;
    own->total = total * fraction;
    own->total_waiting = waiting * fraction;
    own->total_kernel = kernel * fraction;
    own->total_signals = (uint64_t)fmin(round(signals * fraction), 0x1p63);
}

void estimate_chosen_callers(struct summary *summary, const struct profile *profile,
                             const struct choice *choice)
{
    const uint32_t function_count = profile->code->functions.count;
    struct estimate estimate = {.summary = summary, .fractions = NEW_ARRAY(double, function_count)};
    components_find_for_estimate(&estimate.components, summary, function_count);
    estimate.lumps = NEW_ARRAY(struct lump, estimate.components.count);
    count_outside_calls(&estimate);
    number_cycles(&estimate, profile);
    for (uint32_t function = 0; function < function_count; function++)
        estimate.fractions[function] = 1;
    if (choice != NULL)
        choose_fractions(&estimate, choice);

    for (uint32_t i = 0; i < function_count; i++)
        gather(&estimate, estimate.components.members.items[i]);
    VECTOR_EACH (arc, summary->arcs) {
        if (arc->caller == NONE)
            carry(&estimate, arc, 1);
    }
    if (choice != NULL) {
        summary->amount = 0;
        for (uint32_t function = 0; function < function_count; function++)
            summary->amount += summary->functions[function].self;
    }
    components_free(&estimate.components);
    free(estimate.lumps);
    free(estimate.fractions);
}

void estimate_callers(struct summary *summary, const struct profile *profile)
{
    estimate_chosen_callers(summary, profile, NULL);
}
