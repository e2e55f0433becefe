/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The part of the call graph that is worth drawing. */
#ifndef MODEL_TREE_PRUNED_GRAPH_H
#define MODEL_TREE_PRUNED_GRAPH_H

#include "model/tree/call_tree.h"

struct pruned_graph {
    VECTOR(uint32_t) functions; /* heaviest first */
    VECTOR(uint32_t) arcs;      /* in summary.arcs; both ends are among the functions */
    uint32_t functions_left_out, arcs_left_out;
};

/* The options mean what they do for a tree, with functions in place of nodes. */
void pruned_graph_build(struct pruned_graph *graph, const struct profile *profile,
                        const struct summary *summary, const struct call_tree_options *options);
void pruned_graph_free(struct pruned_graph *graph);

#endif
