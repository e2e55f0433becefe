/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Shares out running time by call counts, callers first, with each cycle taken as one function. */
#include "filter/reach.h"
#include "model/components.h"
#include "support/memory.h"

struct inflow {
    double calls, calls_under; /* from outside a component */
    bool selected;
};

static double share_of(const struct inflow *inflow)
{
    if (inflow->selected)
        return 1;
    return inflow->calls > 0 ? inflow->calls_under / inflow->calls : 0;
}

static void add_inflow(struct inflow *inflow, const struct arc *arc, double share)
{
    inflow->calls += (double)arc->calls;
    inflow->calls_under += (double)arc->calls * share;
}

double *reach_estimate_shares(const struct profile *profile, const bool *selected)
{
    struct summary summary;
    struct components components;
    summary_compute(&summary, profile);
    components_find_for_estimate(&components, &summary, profile->code->functions.count);
    struct inflow *inflows = NEW_ARRAY(struct inflow, components.count);
    double *shares = NEW_ARRAY(double, profile->code->functions.count);

    for (uint32_t i = 0; i < profile->code->functions.count; i++)
        inflows[components.of[i]].selected |= selected[i];
    VECTOR_EACH (arc, summary.arcs)
        if (arc->caller == NONE)
            add_inflow(&inflows[components.of[arc->callee]], arc, 0);
    for (uint32_t component = components.count; component-- > 0;) {
        const double share = share_of(&inflows[component]);
        GROUP_EACH (member, components.members, component) {
            shares[*member] = share;
            GROUP_EACH (index, components.leaving, *member) {
                const struct arc *arc = &summary.arcs.items[*index];
                if (!summary.functions[arc->callee].misses_callers)
                    add_inflow(&inflows[components.of[arc->callee]], arc, share);
            }
        }
    }
    free(inflows);
    components_free(&components);
    summary_free(&summary);
    return shares;
}
