/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Drafts a call tree from the counted arcs. A graph can have exponentially many paths, so each
 * function is expanded once, breadth first, and each arc becomes one node. */
#include "model/tree/draft.h"
#include "support/memory.h"

/* A function, seen from the direction in which the tree grows. */
struct vertex {
    uint32_t first_arc;    /* of those that lead on from it, linked through `next_arc` */
    uint32_t outside_arc;  /* from an unknown caller */
    uint32_t expanded_at;  /* a node */
    bool reached_by_other; /* an arc leads to it from another function */
};

struct expansion {
    struct call_tree *draft;
    const struct summary *summary;
    bool invert;
    struct vertex *vertices;
    uint32_t *next_arc;
    uint32_t next_node; /* the head of the queue, which is the draft itself */
};

struct weighted_arc {
    uint64_t calls;
    uint32_t arc;
};

static int compare_lightest_first(const void *left, const void *right)
{
    const struct weighted_arc *a = left, *b = right;
    return a->calls != b->calls ? COMPARE(a->calls, b->calls) : COMPARE(b->arc, a->arc);
}

/* Each list ends up heaviest first, so that a function is expanded under a busy caller. */
static void link_arcs(struct expansion *expansion, const struct profile *profile)
{
    const struct summary *summary = expansion->summary;
    struct weighted_arc *order = NEW_ARRAY(struct weighted_arc, summary->arcs.count);
    for (uint32_t i = 0; i < summary->arcs.count; i++)
        order[i] = (struct weighted_arc){summary->arcs.items[i].calls, i};
    qsort(order, summary->arcs.count, sizeof *order, compare_lightest_first);

    for (uint32_t i = 0; i < summary->arcs.count; i++) {
        const struct arc *arc = &summary->arcs.items[order[i].arc];
        if (!arc_is_hooked(profile, arc))
            continue;
        if (arc->caller == NONE) {
            expansion->vertices[arc->callee].outside_arc = order[i].arc;
            continue;
        }
        struct vertex *from = &expansion->vertices[expansion->invert ? arc->callee : arc->caller];
        struct vertex *to = &expansion->vertices[expansion->invert ? arc->caller : arc->callee];
        expansion->next_arc[order[i].arc] = from->first_arc;
        from->first_arc = order[i].arc;
        to->reached_by_other |= from != to;
    }
    free(order);
}

static double calls_on(const struct expansion *expansion, uint32_t arc)
{
    return arc == NONE ? 0 : (double)KNOWN_CALLS(&expansion->summary->arcs.items[arc]);
}

static void expand_node(struct expansion *expansion, uint32_t index)
{
    struct tree_node *node = &expansion->draft->nodes.items[index];
    struct vertex *vertex = &expansion->vertices[node->function];
    if (vertex->expanded_at != NONE) {
        node->flags |= vertex->first_arc != NONE ? TREE_ELSEWHERE : 0;
        return;
    }
    vertex->expanded_at = index;
    node->self += calls_on(expansion, vertex->outside_arc);
    for (uint32_t i = vertex->first_arc; i != NONE; i = expansion->next_arc[i]) {
        const struct arc *arc = &expansion->summary->arcs.items[i];
        const uint32_t child =
            tree_draft_add(expansion->draft, index, expansion->invert ? arc->caller : arc->callee);
        expansion->draft->nodes.items[child].self = calls_on(expansion, i);
    }
}

static void expand_queue(struct expansion *expansion)
{
    while (expansion->next_node < expansion->draft->nodes.count)
        expand_node(expansion, expansion->next_node++);
}

static bool starts_a_tree(const struct vertex *vertex, bool invert)
{
    if (vertex->outside_arc != NONE && !invert)
        return true;
    return !vertex->reached_by_other && (vertex->first_arc != NONE || vertex->outside_arc != NONE);
}

void tree_draft_from_arcs(struct call_tree *draft, const struct profile *profile,
                          const struct summary *summary, bool invert, bool from_focus)
{
    const uint32_t count = profile->code->functions.count;
    struct expansion expansion = {
        .draft = draft,
        .summary = summary,
        .invert = invert,
        .vertices = NEW_ARRAY(struct vertex, count),
        .next_arc = NEW_ARRAY(uint32_t, summary->arcs.count),
        .next_node = 1,
    };
    for (uint32_t i = 0; i < count; i++)
        expansion.vertices[i] = (struct vertex){NONE, NONE, NONE, false};
    link_arcs(&expansion, profile);

    for (uint32_t i = 0; i < count; i++)
        if (from_focus ? is_focused(profile, i) && summary->functions[i].present
                       : starts_a_tree(&expansion.vertices[i], invert))
            tree_draft_add(draft, 0, i);
    expand_queue(&expansion);

    /* What remains are cycles that nothing leads into. */
    for (uint32_t i = 0; !from_focus && i < count; i++) {
        if (expansion.vertices[i].first_arc != NONE && expansion.vertices[i].expanded_at == NONE) {
            tree_draft_add(draft, 0, i);
            expand_queue(&expansion);
        }
    }
    free(expansion.next_arc);
    free(expansion.vertices);
}
