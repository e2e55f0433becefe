/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Time and counts for each place in the code: its own time, and that of each call that it makes. */
#ifndef MODEL_SITE_COSTS_H
#define MODEL_SITE_COSTS_H

#include "model/summary.h"

struct site_cost {
    uint32_t location; /* NONE for an unknown caller, and for the outer end of a stack */
    uint32_t callee;   /* NONE for the location's own time */
    double amount;
    uint64_t calls; /* 0 if unknown */
};

/* Only the outermost call to a function on a stack has its time, so a function's total is the sum
 * over the calls to it, with or without recursion. */
struct site_costs {
    VECTOR(struct site_cost) list;
    struct map index; /* by location and callee */
};

void site_costs_compute(struct site_costs *costs, const struct profile *profile,
                        const struct summary *summary);
void site_costs_free(struct site_costs *costs);

#endif
