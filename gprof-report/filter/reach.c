/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Spreads marks along the counted arcs and the sampled stacks. */
#include "filter/reach.h"

#include <string.h>

#include "support/memory.h"

enum direction { TO_CALLEES, TO_CALLERS };

struct edge {
    uint32_t to[2];   /* by direction */
    uint32_t next[2]; /* the next edge from the same function, plus one */
};

struct vertex {
    uint32_t first[2]; /* an edge, plus one */
    bool hooked;       /* every call to it was counted, so all its callers are known */
    bool calls_main;
    bool on_stack;
    bool past_start_up; /* some stack has it deeper than the code that starts a thread */
};

struct graph {
    const struct profile *profile;
    struct vertex *vertices;
    VECTOR(struct edge) edges;
    uint8_t *reach;
};

static bool is_named(const struct profile *profile, uint32_t function, const char *name)
{
    return strcmp(profile->code->functions.items[function].name, name) == 0;
}

static void add_edge(struct graph *graph, uint32_t caller, uint32_t callee)
{
    uint32_t *down = &graph->vertices[caller].first[TO_CALLEES];
    uint32_t *up = &graph->vertices[callee].first[TO_CALLERS];
    *down = *up = VECTOR_PUSH(graph->edges, (struct edge){{callee, caller}, {*down, *up}}) + 1;
}

static void add_calls(struct graph *graph)
{
    VECTOR_EACH (call, graph->profile->calls) {
        if (call->count == 0 && !call->uncounted)
            continue; /* found in the code, and never made */
        graph->vertices[call->callee].hooked =
            !code_misses_callers(graph->profile->code, call->callee);
        const uint32_t caller = profile_location_function(graph->profile, call->site);
        if (caller == NONE)
            continue;
        add_edge(graph, caller, call->callee);
        graph->vertices[caller].calls_main |= is_named(graph->profile, call->callee, "main");
    }
}

/* Start-up code is the run of library frames without hooks at the outer end of a whole stack. */
static bool continues_start_up(const struct graph *graph, uint32_t index, bool outermost)
{
    const struct function *function = &graph->profile->code->functions.items[index];
    if (function->module == NONE || graph->vertices[index].hooked || graph->reach[index] != 0)
        return false;
    return outermost || !graph->profile->code->modules.items[function->module].executable;
}

static void add_stacks(struct graph *graph)
{
    const struct profile *profile = graph->profile;
    bool *starts_up = NEW_ARRAY(bool, profile->nodes.count);
    for (uint32_t i = 0; i < profile->nodes.count; i++) {
        const struct node *node = &profile->nodes.items[i];
        const uint32_t function = profile_location_function(profile, node->location);
        const bool outermost = node->parent == NONE;
        starts_up[i] = (outermost || starts_up[node->parent]) &&
                       continues_start_up(graph, function, outermost);
        graph->vertices[function].on_stack = true;
        graph->vertices[function].past_start_up |= !starts_up[i];
        if (!outermost)
            add_edge(graph, profile_node_function(profile, node->parent), function);
    }
    free(starts_up);
}

/* Gives `mark` to all that the marked functions lead to, but not to those that have `barrier`. */
static void spread(struct graph *graph, uint8_t mark, enum direction direction, uint8_t barrier)
{
    const uint32_t count = graph->profile->code->functions.count;
    uint32_t *pending = NEW_ARRAY(uint32_t, count);
    uint32_t pending_count = 0;
    for (uint32_t i = 0; i < count; i++)
        if ((graph->reach[i] & mark) != 0)
            pending[pending_count++] = i;

    while (pending_count > 0) {
        uint32_t link = graph->vertices[pending[--pending_count]].first[direction];
        while (link != 0) {
            const struct edge *edge = &graph->edges.items[link - 1];
            const uint32_t to = edge->to[direction];
            if ((graph->reach[to] & (mark | barrier)) == 0) {
                graph->reach[to] |= mark;
                pending[pending_count++] = to;
            }
            link = edge->next[direction];
        }
    }
    free(pending);
}

/* Code without hooks can be entered from anywhere, unless it is what starts the program. */
static uint8_t first_marks(const struct graph *graph, uint32_t function)
{
    const struct profile *profile = graph->profile;
    const struct vertex *vertex = &graph->vertices[function];
    if (graph->reach[function] == REACH_SELECTED)
        return REACH_SELECTED | REACH_UNDER | REACH_MAYBE_UNDER | REACH_ABOVE;
    if (vertex->hooked || is_named(profile, function, NAME_TRUNCATED))
        return 0;
    const bool starts_up = (vertex->on_stack && !vertex->past_start_up) || vertex->calls_main ||
                           is_named(profile, function, "start_thread") ||
                           is_named(profile, function, "main");
    return starts_up ? REACH_ELSEWHERE : REACH_ELSEWHERE | REACH_MAYBE_UNDER;
}

static void mark_entry_points(struct graph *graph)
{
    const struct profile *profile = graph->profile;
    for (uint32_t i = 0; i < profile->code->functions.count; i++)
        graph->reach[i] = first_marks(graph, i);
    VECTOR_EACH (call, profile->calls)
        if (call->site == NONE && (graph->reach[call->callee] & REACH_SELECTED) == 0)
            graph->reach[call->callee] |= reach_of_caller(profile, NULL, NONE, call->callee);
}

uint8_t *reach_compute(const struct profile *profile, const bool *selected)
{
    struct graph graph = {
        .profile = profile,
        .vertices = NEW_ARRAY(struct vertex, profile->code->functions.count),
        .reach = NEW_ARRAY(uint8_t, profile->code->functions.count),
    };
    for (uint32_t i = 0; i < profile->code->functions.count; i++)
        graph.reach[i] = selected[i] ? REACH_SELECTED : 0;
    add_calls(&graph);
    add_stacks(&graph);

    mark_entry_points(&graph);
    spread(&graph, REACH_UNDER, TO_CALLEES, 0);
    spread(&graph, REACH_MAYBE_UNDER, TO_CALLEES, 0);
    spread(&graph, REACH_ELSEWHERE, TO_CALLEES, REACH_SELECTED);
    spread(&graph, REACH_ABOVE, TO_CALLERS, 0);
    VECTOR_FREE(graph.edges);
    free(graph.vertices);
    return graph.reach;
}

uint8_t reach_of_caller(const struct profile *profile, const uint8_t *reach, uint32_t caller,
                        uint32_t callee)
{
    if (caller != NONE)
        return reach[caller];
    return is_named(profile, callee, "main") ? REACH_ELSEWHERE
                                             : REACH_ELSEWHERE | REACH_MAYBE_UNDER;
}
