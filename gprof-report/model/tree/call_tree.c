/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finishes a drafted call tree: sums it, prunes it, orders it and attaches the counts. */
#include "model/tree/call_tree.h"

#include <string.h>

#include "model/amount.h"
#include "model/tree/draft.h"
#include "support/memory.h"

struct sibling {
    uint32_t node, parent; /* in the draft */
    double total;
    const char *name;
};

bool arc_is_hooked(const struct profile *profile, const struct arc *arc)
{
    return HAS_CALLS(arc) ||
           (profile->code->functions.items[arc->callee].flags & FUNCTION_COUNTED) != 0;
}

static void sum_totals(struct call_tree *draft)
{
    for (uint32_t i = draft->nodes.count; i-- > 0;) {
        struct tree_node *node = &draft->nodes.items[i];
        node->total += node->self;
        if (node->parent == NONE)
            continue;
        draft->nodes.items[node->parent].total += node->total;
        draft->nodes.items[node->parent].waiting += node->waiting;
    }
}

static bool is_empty(const struct tree_node *node, const struct call_tree_options *options)
{
    return node->total <= 0 && !options->by_calls;
}

static int compare_weights(const void *left, const void *right)
{
    const struct sibling *a = left, *b = right;
    const int by_total = compare_amounts(b->total, a->total);
    return by_total != 0 ? by_total : COMPARE(a->node, b->node);
}

/* Sets `end` to 1 in the nodes to keep. A parent outranks its children, so they form a tree. */
static void choose_nodes(struct call_tree *draft, const struct call_tree_options *options,
                         double least_total, uint32_t max_depth)
{
    VECTOR(struct sibling) chosen = {0};
    for (uint32_t i = 1; i < draft->nodes.count; i++) {
        const struct tree_node *node = &draft->nodes.items[i];
        if (!is_empty(node, options) && node->total >= least_total && node->depth <= max_depth)
            VECTOR_PUSH(chosen, {.node = i, .total = node->total});
    }
    if (options->max_nodes != 0 && chosen.count > options->max_nodes) {
        VECTOR_SORT(chosen, compare_weights);
        chosen.count = options->max_nodes;
    }
    draft->nodes.items[0].end = 1;
    VECTOR_EACH (kept, chosen)
        draft->nodes.items[kept->node].end = 1;
    VECTOR_FREE(chosen);
}

/* Leaves in each node's `end` the size of its subtree, which is 0 for a node that is left out. */
static void measure_subtrees(struct call_tree *draft, const struct call_tree_options *options)
{
    for (uint32_t i = draft->nodes.count; i-- > 1;) {
        const struct tree_node *node = &draft->nodes.items[i];
        struct tree_node *parent = &draft->nodes.items[node->parent];
        parent->end += node->end;
        if (node->end == 0 && !is_empty(node, options)) {
            parent->omitted += node->total;
            parent->omitted_waiting += node->waiting;
            parent->omitted_children++;
        }
    }
}

static int compare_siblings(const void *left, const void *right)
{
    const struct sibling *a = left, *b = right;
    if (a->parent != b->parent)
        return COMPARE(a->parent, b->parent);
    const int by_total = compare_amounts(b->total, a->total);
    if (by_total != 0)
        return by_total;
    const int by_name = strcmp(a->name, b->name);
    return by_name != 0 ? by_name : COMPARE(a->node, b->node);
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
            siblings[kept++] = (struct sibling){
                i, node->parent, node->total, profile->code->functions.items[node->function].name};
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

static uint32_t find_arc(const struct summary *summary, const struct tree_node *parent,
                         const struct tree_node *node, bool invert)
{
    if (invert && parent->function == NONE)
        return NONE;
    const struct arc *arc = invert ? summary_find_arc(summary, node->function, parent->function)
                                   : summary_find_arc(summary, parent->function, node->function);
    return arc != NULL ? (uint32_t)(arc - summary->arcs.items) : NONE;
}

static void set_calls(struct tree_node *node, const struct summary *summary)
{
    bool counted = false, partial = false;
    if (node->arc != NONE) {
        counted = summary->arcs.items[node->arc].counted;
        partial = summary->arcs.items[node->arc].partial;
        node->calls = summary->arcs.items[node->arc].calls;
    } else if (node->depth == 1) {
        counted = summary->functions[node->function].counted;
        partial = summary->functions[node->function].partial;
        node->calls = summary->functions[node->function].calls;
    }
    node->flags |= partial ? TREE_COUNTED | TREE_PARTIAL : counted ? TREE_COUNTED : 0;
}

static bool is_focus_root(const struct profile *profile, const struct tree_node *node,
                          const struct call_tree_options *options)
{
    return options->from_focus && !options->by_calls && node->depth == 1 &&
           is_focused(profile, node->function);
}

static void attach_calls(struct call_tree *tree, const struct profile *profile,
                         const struct summary *summary, const struct call_tree_options *options)
{
    /* A profile without stacks gives a tree of one level. Its nodes are the innermost frames, like
     * those of the first level of an inverted tree. */
    const bool leaves_first = options->invert || (profile->estimated && !options->by_calls);
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        struct tree_node *node = &tree->nodes.items[i];
        if (!is_focus_root(profile, node, options))
            node->arc = find_arc(summary, &tree->nodes.items[node->parent], node, leaves_first);
        set_calls(node, summary);
    }
}

static bool ran_once(const struct function_total *function)
{
    return function->counted && function->calls == 1;
}

/* Calls are counted by arc, not by stack. So the count of a node's arc belongs to that node alone
 * only if just one arc leads to its parent, and to each function above that. */
static void mark_shared(struct call_tree *tree, const struct profile *profile,
                        const struct summary *summary, const struct call_tree_options *options)
{
    uint32_t *callers = NEW_ARRAY(uint32_t, profile->code->functions.count);
    bool *recurs = NEW_ARRAY(bool, profile->code->functions.count);
    VECTOR_EACH (arc, summary->arcs) {
        if (options->fold_recursion && arc->caller == arc->callee)
            continue; /* it leads to no other node */
        callers[arc->callee]++;
        recurs[arc->callee] |= arc->caller == arc->callee;
    }
    for (uint32_t i = 1; i < tree->nodes.count; i++)
        recurs[tree->nodes.items[i].function] |= tree->nodes.items[i].depth > 1;

    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        struct tree_node *node = &tree->nodes.items[i];
        const struct tree_node *parent = &tree->nodes.items[node->parent];
        if (node->depth == 1 || ran_once(&summary->functions[parent->function]))
            continue;
        const bool other_ways_in = is_focus_root(profile, parent, options)
                                       ? recurs[parent->function]
                                       : callers[parent->function] > (parent->arc != NONE ? 1 : 0);
        if ((parent->flags & TREE_SHARED) != 0 || other_ways_in)
            node->flags |= TREE_SHARED;
        /* Too low for one reason and too high for another, such a count says nothing. */
        if ((node->flags & TREE_SHARED) && (node->flags & TREE_PARTIAL))
            node->flags &= ~(uint32_t)(TREE_COUNTED | TREE_PARTIAL);
    }
    free(recurs);
    free(callers);
}

static void mark_recursion(struct call_tree *tree, const struct profile *profile)
{
    uint32_t *open_until = NEW_ARRAY(uint32_t, profile->code->functions.count);
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        struct tree_node *node = &tree->nodes.items[i];
        if ((node->flags & TREE_ELSEWHERE) == 0)
            open_until[node->function] = node->end;
        else if (i < open_until[node->function])
            node->flags |= TREE_RECURSIVE;
    }
    free(open_until);
}

static bool starts_at_focus(const struct profile *profile, const struct call_tree_options *options)
{
    if (!options->from_focus || (options->by_calls && !options->invert))
        return false;
    for (uint32_t i = 0; i < profile->code->functions.count; i++)
        if (is_focused(profile, i))
            return true;
    return false;
}

void call_tree_build(struct call_tree *tree, const struct profile *profile,
                     const struct summary *summary, const struct call_tree_options *options)
{
    const uint32_t max_depth = options->max_depth != 0 ? options->max_depth : UINT32_MAX;
    const bool from_focus = starts_at_focus(profile, options);
    struct call_tree draft = {0};

    tree_draft_add(&draft, NONE, NONE);
    if (options->by_calls)
        tree_draft_from_arcs(&draft, profile, summary, options->invert, from_focus);
    else if (options->invert)
        tree_draft_inverted(&draft, profile, from_focus, options->fold_recursion,
                            call_tree_least(options, summary->amount), max_depth);
    else
        tree_draft_top_down(&draft, profile, from_focus, options->fold_recursion);

    sum_totals(&draft);
    const double whole = options->by_calls ? draft.nodes.items[0].total : summary->amount;
    choose_nodes(&draft, options, call_tree_least(options, whole), max_depth);
    measure_subtrees(&draft, options);
    lay_out(tree, &draft, profile);
    call_tree_free(&draft);

    attach_calls(tree, profile, summary, options);
    if (options->by_calls)
        mark_recursion(tree, profile);
    else if (!options->invert)
        mark_shared(tree, profile, summary, options);
}

void call_tree_free(struct call_tree *tree)
{
    VECTOR_FREE(tree->nodes);
}
