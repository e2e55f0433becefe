/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Adds up samples and calls by call site. */
#include "model/site_costs.h"

#include "support/groups.h"
#include "support/memory.h"

struct visit {
    uint32_t node;
    bool leaving;
};

static struct site_cost *cost_at(struct site_costs *costs, uint32_t location, uint32_t callee)
{
    uint32_t *index = map_entry(&costs->index, location, callee);
    if (*index == NONE)
        *index = VECTOR_PUSH(costs->list, {.location = location, .callee = callee});
    return &costs->list.items[*index];
}

static double *sum_subtrees(const struct profile *profile)
{
    double *amounts = NEW_ARRAY(double, profile->nodes.count);
    VECTOR_EACH (sample, profile->samples)
        amounts[sample->node] += sample->amount;
    for (uint32_t i = profile->nodes.count; i-- > 0;)
        if (profile->nodes.items[i].parent != NONE)
            amounts[profile->nodes.items[i].parent] += amounts[i];
    return amounts;
}

static void add_stacks(struct site_costs *costs, const struct profile *profile)
{
    double *amounts = sum_subtrees(profile);
    uint32_t *running = NEW_ARRAY(uint32_t, profile->code->functions.count);
    VECTOR(struct visit) pending = {0};
    struct groups children;
    GROUPS_BUILD(&children, profile->nodes.count, profile->nodes, parent);

    for (uint32_t i = 0; i < profile->nodes.count; i++)
        if (profile->nodes.items[i].parent == NONE)
            VECTOR_PUSH(pending, {i, false});
    while (pending.count > 0) {
        const struct visit visit = pending.items[--pending.count];
        const uint32_t function = profile_node_function(profile, visit.node);
        if (visit.leaving) {
            running[function]--;
        } else if (amounts[visit.node] > 0) {
            const uint32_t parent = profile->nodes.items[visit.node].parent;
            const uint32_t site = parent == NONE ? NONE : profile->nodes.items[parent].location;
            cost_at(costs, site, function)->amount +=
                running[function]++ == 0 ? amounts[visit.node] : 0;
            VECTOR_PUSH(pending, {visit.node, true});
            GROUP_EACH (child, children, visit.node)
                VECTOR_PUSH(pending, {*child, false});
        }
    }
    groups_free(&children);
    VECTOR_FREE(pending);
    free(running);
    free(amounts);
}

static void add_calls(struct site_costs *costs, const struct profile *profile,
                      const struct summary *summary)
{
    VECTOR_EACH (call, profile->calls) {
        if (call->count == 0)
            continue;
        const struct arc *arc =
            summary_find_arc(summary, profile_location_function(profile, call->site), call->callee);
        struct site_cost *cost = cost_at(costs, call->site, call->callee);
        if (HAS_CALLS(arc))
            cost->calls = count_sum(cost->calls, call->count);
        if (profile->estimated)
            cost->amount += arc->total * (double)call->count / (double)arc->calls;
    }
}

void site_costs_compute(struct site_costs *costs, const struct profile *profile,
                        const struct summary *summary)
{
    *costs = (struct site_costs){0};
    VECTOR_EACH (sample, profile->samples)
        cost_at(costs, profile->nodes.items[sample->node].location, NONE)->amount += sample->amount;
    add_calls(costs, profile, summary);
    if (!profile->estimated)
        add_stacks(costs, profile);
}

void site_costs_free(struct site_costs *costs)
{
    VECTOR_FREE(costs->list);
    map_free(&costs->index);
}
