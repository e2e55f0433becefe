/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Adds up samples and calls by function and by arc, in time linear in the nodes. */
#include "model/summary.h"

#include <math.h>
#include <sys/param.h>

#include "model/estimate.h"
#include "support/groups.h"
#include "support/index_map.h"
#include "support/memory.h"

enum { PREFETCH_DISTANCE = 12 }; /* in nodes */

struct node_total {
    double self, amount, waiting, kernel; /* all but `self` include the descendants */
    uint64_t signals;
    uint32_t function;
    uint32_t first_child, next_sibling; /* among the nodes that were sampled */
    uint32_t arc;                       /* that leads here, or NONE */
};

/* An arc during the walk: how many times it is on the current stack, and how much self time its
 * callee had gathered when the arc was first entered. */
struct open_arc {
    uint32_t depth;
    double self_before;
};

struct tally {
    struct summary *summary;
    const struct profile *profile;
    struct index_map arc_index;
    struct node_total *nodes;
    uint32_t *function_depth;
    double *self_so_far;
    struct open_arc *open_arcs;
};

static uint32_t find_arc(struct tally *tally, uint32_t caller, uint32_t callee)
{
    uint32_t *index = index_map_entry(&tally->arc_index, caller, callee);
    if (*index == NONE) {
        *index = VECTOR_PUSH(tally->summary->arcs, {.caller = caller, .callee = callee});
        tally->summary->functions[callee].present = true;
        if (caller != NONE)
            tally->summary->functions[caller].present = true;
    }
    return *index;
}

static struct arc *arc_of_call(struct tally *tally, const struct call *call)
{
    const uint32_t caller = profile_location_function(tally->profile, call->site);
    const uint32_t index = find_arc(tally, caller, call->callee);
    return &tally->summary->arcs.items[index];
}

/* A library function can also be reached through a pointer, so no counted call is no answer. */
static void judge_arc(struct arc *arc, const struct profile *profile,
                      const struct function_total *callee)
{
    if (!callee->misses_callers) {
        arc->counted = callee->counted;
    } else if (arc->calls > 0) {
        arc->counted = code_counts_library_call(profile->code, arc->caller, arc->callee);
        arc->partial = !arc->counted;
    }
}

static void add_calls(struct tally *tally)
{
    const struct profile *profile = tally->profile;
    struct function_total *functions = tally->summary->functions;
    for (uint32_t i = 0; i < profile->code->functions.count; i++)
        functions[i].counted = profile->code->functions.items[i].flags & FUNCTION_COUNTED;
    VECTOR_EACH (call, profile->calls) {
        struct arc *arc = arc_of_call(tally, call);
        struct function_total *callee = &functions[call->callee];
        arc->calls = count_sum(arc->calls, call->count);
        if (call->site != NONE)
            arc->untraced = count_sum(arc->untraced, MIN(call->untraced, call->count));
        callee->calls = count_sum(callee->calls, call->count);
        callee->counted |= call->count > 0;
        if (arc->caller == arc->callee)
            callee->calls_from_itself = arc->calls;
    }
    for (uint32_t i = 0; i < profile->code->functions.count; i++) {
        functions[i].misses_callers = code_misses_callers(profile->code, i);
        functions[i].counted &= !functions[i].misses_callers;
        functions[i].partial = functions[i].misses_callers && functions[i].calls > 0;
    }
    VECTOR_EACH (arc, tally->summary->arcs)
        judge_arc(arc, profile, &functions[arc->callee]);
    VECTOR_EACH (call, profile->calls) {
        if (!call->uncounted)
            continue;
        struct arc *arc = arc_of_call(tally, call);
        arc->counted = arc->partial = false;
        functions[call->callee].counted = functions[call->callee].partial = false;
    }
}

static void add_self(struct summary *summary, const struct profile *profile)
{
    VECTOR_EACH (sample, profile->samples) {
        struct function_total *function =
            &summary->functions[profile_node_function(profile, sample->node)];
        function->self += sample->amount;
        function->self_waiting += sample->waiting;
        function->self_kernel += sample->kernel;
        function->self_signals = count_sum(function->self_signals, sample->signals);
        function->present |= sample->amount > 0 || sample->signals > 0;
        summary->amount += sample->amount;
        summary->waiting += sample->waiting;
        summary->kernel += sample->kernel;
        summary->signals = count_sum(summary->signals, sample->signals);
    }
}

static bool was_sampled(const struct node_total *node)
{
    return node->amount > 0 || node->signals > 0;
}

static void sum_subtrees(struct tally *tally)
{
    const struct profile *profile = tally->profile;
    for (uint32_t i = 0; i < profile->nodes.count; i++)
        tally->nodes[i] = (struct node_total){.function = profile_node_function(profile, i),
                                              .first_child = NONE,
                                              .next_sibling = NONE,
                                              .arc = NONE};
    VECTOR_EACH (sample, profile->samples) {
        struct node_total *node = &tally->nodes[sample->node];
        node->self = node->amount += sample->amount;
        node->waiting += sample->waiting;
        node->kernel += sample->kernel;
        node->signals = count_sum(node->signals, sample->signals);
    }
    for (uint32_t i = profile->nodes.count; i-- > 0;) {
        struct node_total *node = &tally->nodes[i];
        const uint32_t above = profile->nodes.items[i].parent;
        if (above == NONE || !was_sampled(node))
            continue;
        struct node_total *parent = &tally->nodes[above];
        parent->amount += node->amount;
        parent->waiting += node->waiting;
        parent->kernel += node->kernel;
        parent->signals = count_sum(parent->signals, node->signals);
        node->next_sibling = parent->first_child;
        parent->first_child = i;
        node->arc = find_arc(tally, parent->function, node->function);
    }
}

/* The walk meets nodes in about the order in which they are stored, but their functions and arcs
 * lie all over memory. Fetching those a few nodes ahead hides the cache misses. */
static void prefetch_totals(const struct tally *tally, const struct node_total *node)
{
    prefetch(&tally->function_depth[node->function]);
    prefetch(&tally->self_so_far[node->function]);
    prefetch(&tally->summary->functions[node->function].total);
    prefetch(&tally->summary->functions[node->function].total_signals);
    if (node->arc != NONE) {
        prefetch(&tally->open_arcs[node->arc]);
        prefetch(&tally->summary->arcs.items[node->arc].total);
    }
}

/* In a recursion a function or an arc is on the stack several times. Only its outermost appearance
 * is credited with the subtree, so that each sample counts once. */
static void enter_node(struct tally *tally, uint32_t index)
{
    const struct node_total *node = &tally->nodes[index];
    const uint32_t function = node->function;
    if (index + PREFETCH_DISTANCE < tally->profile->nodes.count)
        prefetch_totals(tally, node + PREFETCH_DISTANCE);
    if (tally->function_depth[function]++ == 0) {
        struct function_total *total = &tally->summary->functions[function];
        total->total += node->amount;
        total->total_waiting += node->waiting;
        total->total_kernel += node->kernel;
        total->total_signals = count_sum(total->total_signals, node->signals);
    }
    if (node->arc != NONE && tally->open_arcs[node->arc].depth++ == 0) {
        tally->summary->arcs.items[node->arc].total += node->amount;
        tally->open_arcs[node->arc].self_before = tally->self_so_far[function];
    }
    tally->self_so_far[function] += node->self;
}

static void leave_node(struct tally *tally, uint32_t index)
{
    const uint32_t arc = tally->nodes[index].arc;
    const uint32_t function = tally->nodes[index].function;
    tally->function_depth[function]--;
    if (arc != NONE && --tally->open_arcs[arc].depth == 0)
        tally->summary->arcs.items[arc].self +=
            tally->self_so_far[function] - tally->open_arcs[arc].self_before;
}

static void walk_tree(struct tally *tally, uint32_t root)
{
    for (uint32_t at = root;; at = tally->nodes[at].next_sibling) {
        for (enter_node(tally, at); tally->nodes[at].first_child != NONE; enter_node(tally, at))
            at = tally->nodes[at].first_child;
        for (leave_node(tally, at); tally->nodes[at].next_sibling == NONE; leave_node(tally, at)) {
            if (at == root)
                return;
            at = tally->profile->nodes.items[at].parent;
        }
    }
}

static void measure_totals(struct tally *tally)
{
    const struct profile *profile = tally->profile;
    tally->nodes = NEW_ARRAY(struct node_total, profile->nodes.count);
    sum_subtrees(tally);
    tally->function_depth = NEW_ARRAY(uint32_t, profile->code->functions.count);
    tally->self_so_far = NEW_ARRAY(double, profile->code->functions.count);
    tally->open_arcs = NEW_ARRAY(struct open_arc, tally->summary->arcs.count);
    for (uint32_t i = 0; i < profile->nodes.count; i++)
        if (profile->nodes.items[i].parent == NONE && was_sampled(&tally->nodes[i]))
            walk_tree(tally, i);
    free(tally->nodes);
    free(tally->function_depth);
    free(tally->self_so_far);
    free(tally->open_arcs);

    /* The sums ran in different orders, and rounding must not leave a part above its whole. */
    VECTOR_EACH (arc, tally->summary->arcs)
        arc->self = fmin(arc->self, arc->total);
    for (uint32_t i = 0; i < profile->code->functions.count; i++) {
        struct function_total *function = &tally->summary->functions[i];
        function->total = fmax(function->self, fmin(function->total, tally->summary->amount));
    }
}

static int compare_arcs(const void *left, const void *right)
{
    const struct arc *a = left;
    const struct arc *b = right;
    return COMPARE(PAIR(a->caller, a->callee), PAIR(b->caller, b->callee));
}

/* Deals the arcs out by caller, which leaves only each caller's few to be sorted. */
static void sort_arcs(struct summary *summary, uint32_t function_count)
{
    struct groups by_caller;
    GROUPS_BUILD_BY(&by_caller, function_count + 1, arc, summary->arcs,
                    arc->caller != NONE ? arc->caller : function_count);
    struct arc *sorted = NEW_ARRAY(struct arc, summary->arcs.count);
    for (uint32_t i = 0; i < summary->arcs.count; i++)
        sorted[i] = summary->arcs.items[by_caller.items[i]];
    for (uint32_t caller = 0; caller <= function_count; caller++)
        if (group_size(&by_caller, caller) > 1)
            qsort(&sorted[by_caller.starts[caller]], group_size(&by_caller, caller), sizeof *sorted,
                  compare_arcs);
    groups_free(&by_caller);
    free(summary->arcs.items);
    summary->arcs.items = sorted;
    summary->arcs.capacity = summary->arcs.count;
}

void summary_compute(struct summary *summary, const struct profile *profile)
{
    *summary = (struct summary){
        .functions = NEW_ARRAY(struct function_total, profile->code->functions.count)};
    struct tally tally = {.summary = summary, .profile = profile};
    add_calls(&tally);
    add_self(summary, profile);
    if (!profile->estimated)
        measure_totals(&tally);
    index_map_free(&tally.arc_index);
    sort_arcs(summary, profile->code->functions.count);
    if (profile->estimated)
        estimate_callers(summary, profile);
}

void summary_free(struct summary *summary)
{
    free(summary->functions);
    summary->functions = NULL;
    VECTOR_FREE(summary->arcs);
}

const struct arc *summary_find_arc(const struct summary *summary, uint32_t caller, uint32_t callee)
{
    const struct arc key = {.caller = caller, .callee = callee};
    if (summary->arcs.count == 0)
        return NULL;
    return bsearch(&key, summary->arcs.items, summary->arcs.count, sizeof key, compare_arcs);
}
