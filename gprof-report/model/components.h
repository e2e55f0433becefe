/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The strongly connected components of the call graph, callees first. */
#ifndef MODEL_COMPONENTS_H
#define MODEL_COMPONENTS_H

#include "model/summary.h"
#include "support/groups.h"

struct components {
    uint32_t count;
    uint32_t *of;       /* for each function */
    uint32_t *finished; /* for each function; only an arc that closes a loop leads to a later one */
    struct groups members; /* functions, by component */
    struct groups leaving; /* arcs, by caller */
};

void components_find(struct components *components, const struct summary *summary,
                     uint32_t function_count);
/* The same for sharing time out by counts, which leaves out the arcs into a function with uncounted
 * callers. They close no cycle, and may lead to a later component. */
void components_find_for_estimate(struct components *components, const struct summary *summary,
                                  uint32_t function_count);
void components_free(struct components *components);

/* For each function, whether arcs lead from it back to it, so that its count includes the calls
 * made inside a recursion. The caller frees them. */
bool *components_find_recursive(const struct summary *summary, uint32_t function_count);

#endif
