/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finishes a drafted call tree: sums it, prunes it, orders it and attaches the counts. */
#include "model/call_tree.h"

#include <string.h>

#include "model/tree_draft.h"
#include "support/memory.h"

struct sibling {
    uint32_t node, parent; /* in the draft */
    double total;
    const char *name;
};

bool arc_is_hooked(const struct profile *profile, const struct arc *arc)
{
    return arc->counted || (profile->functions.items[arc->callee].flags & FUNCTION_COUNTED) != 0;
}

static void sum_totals(struct call_tree *draft)
{
    for (uint32_t i = draft->nodes.count; i-- > 0;) {
        struct tree_node *node = &draft->nodes.items[i];
        node->total += node->self;
        if (node->parent != NONE)
            draft->nodes.items[node->parent].total += node->total;
    }
}

/* Leaves in each node's `end` the size of its subtree, which is 0 for a node that is left out. */
static void prune(struct call_tree *draft, double least_total, uint32_t max_depth, bool keep_empty)
{
    for (uint32_t i = draft->nodes.count; i-- > 1;) {
        struct tree_node *node = &draft->nodes.items[i];
        struct tree_node *parent = &draft->nodes.items[node->parent];
        if (node->total <= 0 && !keep_empty)
            continue;
        if (node->total < least_total || node->depth > max_depth) {
            parent->omitted += node->total;
            parent->omitted_children++;
        } else {
            parent->end += ++node->end;
        }
    }
    draft->nodes.items[0].end++;
}

static int compare_siblings(const void *left, const void *right)
{
    const struct sibling *a = left, *b = right;
    if (a->parent != b->parent)
        return a->parent < b->parent ? -1 : 1;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    const int by_name = strcmp(a->name, b->name);
    return by_name != 0 ? by_name : (a->node > b->node) - (a->node < b->node);
}

/* Copies the nodes that were kept into preorder. Sorting by parent puts each parent's place first,
 * and the sizes of the subtrees give its children's places from that. */
static void lay_out(struct call_tree *tree, const struct call_tree *draft,
                    const struct profile *profile)
{
    const uint32_t count = draft->nodes.items[0].end;
    struct sibling *siblings = NEW_ARRAY(struct sibling, count);
    uint32_t *place = NEW_ARRAY(uint32_t, draft->nodes.count);
    uint32_t kept = 0;

    for (uint32_t i = 1; i < draft->nodes.count; i++) {
        const struct tree_node *node = &draft->nodes.items[i];
        if (node->end > 0)
            siblings[kept++] = (struct sibling){i, node->parent, node->total,
                                                profile->functions.items[node->function].name};
    }
    qsort(siblings, kept, sizeof *siblings, compare_siblings);

    tree->nodes.items = NEW_ARRAY(struct tree_node, count);
    tree->nodes.count = tree->nodes.capacity = count;
    tree->nodes.items[0] = draft->nodes.items[0];
    for (uint32_t i = 0, next = 0; i < kept; i++) {
        struct tree_node node = draft->nodes.items[siblings[i].node];
        if (i == 0 || siblings[i - 1].parent != node.parent)
            next = place[node.parent] + 1;
        place[siblings[i].node] = next;
        node.parent = place[node.parent];
        node.end += next;
        tree->nodes.items[next] = node;
        next = node.end;
    }
    free(place);
    free(siblings);
}

static uint32_t find_arc(const struct map *arcs, const struct call_tree *tree,
                         const struct tree_node *node, bool invert)
{
    const uint32_t outer = tree->nodes.items[node->parent].function;
    if (!invert)
        return map_find(arcs, outer, node->function);
    return outer == NONE ? NONE : map_find(arcs, node->function, outer);
}

static void set_calls(struct tree_node *node, const struct summary *summary)
{
    bool counted = false;
    if (node->arc != NONE) {
        counted = summary->arcs.items[node->arc].counted;
        node->calls = summary->arcs.items[node->arc].calls;
    } else if (node->depth == 1) {
        counted = summary->functions[node->function].counted;
        node->calls = summary->functions[node->function].calls;
    }
    node->flags |= counted ? TREE_COUNTED : 0;
}

static void attach_calls(struct call_tree *tree, const struct profile *profile,
                         const struct summary *summary, bool invert)
{
    struct map arcs = {0};
    uint32_t *callers = NEW_ARRAY(uint32_t, profile->functions.count);
    VECTOR_EACH (arc, summary->arcs) {
        *map_entry(&arcs, arc->caller, arc->callee) = (uint32_t)(arc - summary->arcs.items);
        callers[arc->callee]++;
    }
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        struct tree_node *node = &tree->nodes.items[i];
        const struct tree_node *parent = &tree->nodes.items[node->parent];
        node->arc = find_arc(&arcs, tree, node, invert);
        set_calls(node, summary);
        if (invert || node->depth == 1)
            continue;
        const uint32_t on_this_path = parent->arc != NONE ? 1 : 0;
        if ((parent->flags & TREE_SHARED) != 0 || callers[parent->function] > on_this_path)
            node->flags |= TREE_SHARED;
    }
    free(callers);
    map_free(&arcs);
}

static void mark_recursion(struct call_tree *tree, const struct profile *profile)
{
    uint32_t *open_until = NEW_ARRAY(uint32_t, profile->functions.count);
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        struct tree_node *node = &tree->nodes.items[i];
        if ((node->flags & TREE_ELSEWHERE) == 0)
            open_until[node->function] = node->end;
        else if (i < open_until[node->function])
            node->flags |= TREE_RECURSIVE;
    }
    free(open_until);
}

void call_tree_build(struct call_tree *tree, const struct profile *profile,
                     const struct summary *summary, const struct call_tree_options *options)
{
    /* Keeps a subtree that is just at the threshold, whatever the order of summing did to it. */
    const double share = options->threshold * (1 - 1e-9);
    const uint32_t max_depth = options->max_depth != 0 ? options->max_depth : UINT32_MAX;
    struct call_tree draft = {0};

    tree_draft_add(&draft, NONE, NONE);
    if (options->by_calls)
        tree_draft_from_arcs(&draft, profile, summary, options->invert);
    else if (options->invert)
        tree_draft_inverted(&draft, profile, share * summary->amount, max_depth);
    else
        tree_draft_top_down(&draft, profile);

    sum_totals(&draft);
    const double whole = options->by_calls ? draft.nodes.items[0].total : summary->amount;
    prune(&draft, share * whole, max_depth, options->by_calls);
    lay_out(tree, &draft, profile);
    call_tree_free(&draft);

    /* The one level of a profile without stacks holds leaves, as an inverted tree's first does. */
    const bool leaves_first = options->invert || (profile->estimated && !options->by_calls);
    attach_calls(tree, profile, summary, leaves_first);
    if (options->by_calls)
        mark_recursion(tree, profile);
}

void call_tree_free(struct call_tree *tree)
{
    VECTOR_FREE(tree->nodes);
}
