/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Weighs functions and arcs, and keeps the heavy ones. */
#include "model/tree/pruned_graph.h"

#include <math.h>

#include "support/memory.h"

/* An arc may be this much lighter than a function, or busy functions would lose their callers. */
#define ARC_THRESHOLD_RATIO 0.2

struct vertex {
    uint32_t function;
    uint32_t depth; /* 0 if it is not in the graph at all */
    double weight;
};

/* By calls, a function weighs as much as the calls under it, or main would be the first to go.
 * Returns the weight of the whole. */
static double weigh(struct vertex *vertices, const struct profile *profile,
                    const struct summary *summary, const struct call_tree_options *options)
{
    const bool from_arcs = options->by_calls || profile->estimated;
    struct call_tree tree;
    call_tree_build(&tree, profile, summary, &(struct call_tree_options){.by_calls = from_arcs});
    for (uint32_t i = 1; i < tree.nodes.count; i++) {
        const struct tree_node *node = &tree.nodes.items[i];
        struct vertex *vertex = &vertices[node->function];
        vertex->weight = fmax(vertex->weight, node->total);
        if (vertex->depth == 0 || node->depth < vertex->depth)
            vertex->depth = node->depth;
    }
    for (uint32_t i = 0; i < profile->code->functions.count; i++) {
        const struct function_total *total = &summary->functions[i];
        vertices[i].function = i;
        if (options->by_calls) {
            vertices[i].weight = fmax(vertices[i].weight, (double)KNOWN_CALLS(total));
            continue;
        }
        vertices[i].weight = total->total;
        if (vertices[i].depth == 0 && total->present)
            vertices[i].depth = from_arcs ? 1 : UINT32_MAX;
    }
    const double whole = options->by_calls ? tree.nodes.items[0].total : summary->amount;
    call_tree_free(&tree);
    return whole;
}

static int compare_vertices(const void *left, const void *right)
{
    const struct vertex *a = left, *b = right;
    if (a->weight != b->weight)
        return COMPARE(b->weight, a->weight);
    return COMPARE(PAIR(a->depth, a->function), PAIR(b->depth, b->function));
}

static void choose_functions(struct pruned_graph *graph, const struct vertex *vertices,
                             uint32_t count, const struct call_tree_options *options, double least)
{
    for (const struct vertex *vertex = vertices; vertex < vertices + count; vertex++) {
        if (vertex->depth == 0)
            continue;
        if (vertex->weight >= least &&
            (options->max_depth == 0 || vertex->depth <= options->max_depth) &&
            (options->max_nodes == 0 || graph->functions.count < options->max_nodes))
            VECTOR_PUSH(graph->functions, vertex->function);
        else
            graph->functions_left_out++;
    }
}

static void choose_arcs(struct pruned_graph *graph, const struct profile *profile,
                        const struct summary *summary, bool by_calls, double least)
{
    bool *kept = NEW_ARRAY(bool, profile->code->functions.count);
    double *heaviest_in = NEW_ARRAY(double, profile->code->functions.count);
    VECTOR_EACH (function, graph->functions)
        kept[*function] = true;
    VECTOR_EACH (arc, summary->arcs)
        if (arc->caller != NONE && kept[arc->caller] && arc->caller != arc->callee)
            heaviest_in[arc->callee] = fmax(heaviest_in[arc->callee], arc->total);

    VECTOR_EACH (arc, summary->arcs) {
        if (arc->caller == NONE || (by_calls && !arc_is_hooked(profile, arc)))
            continue;
        const bool heavy = by_calls || arc->total >= fmin(least, heaviest_in[arc->callee]) ||
                           summary_is_in_cycle(summary, arc->caller, arc->callee);
        if (kept[arc->caller] && kept[arc->callee] && heavy)
            VECTOR_PUSH(graph->arcs, (uint32_t)(arc - summary->arcs.items));
        else
            graph->arcs_left_out++;
    }
    free(heaviest_in);
    free(kept);
}

void pruned_graph_build(struct pruned_graph *graph, const struct profile *profile,
                        const struct summary *summary, const struct call_tree_options *options)
{
    *graph = (struct pruned_graph){0};
    struct vertex *vertices = NEW_ARRAY(struct vertex, profile->code->functions.count);
    const double least = call_tree_least(options, weigh(vertices, profile, summary, options));
    qsort(vertices, profile->code->functions.count, sizeof *vertices, compare_vertices);
    choose_functions(graph, vertices, profile->code->functions.count, options, least);
    choose_arcs(graph, profile, summary, options->by_calls, least * ARC_THRESHOLD_RATIO);
    free(vertices);
}

void pruned_graph_free(struct pruned_graph *graph)
{
    VECTOR_FREE(graph->functions);
    VECTOR_FREE(graph->arcs);
}
