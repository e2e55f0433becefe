/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The call tree by function: top down or inverted, from the stacks or from the counted arcs. */
#ifndef MODEL_TREE_CALL_TREE_H
#define MODEL_TREE_CALL_TREE_H

#include "model/summary.h"

struct call_tree_options {
    bool by_calls;   /* from the counted arcs alone; amounts are then calls */
    bool invert;     /* a node's children are its callers */
    bool from_focus; /* start at the functions of --focus, if any; by calls, only if inverted */
    /* By time: a call of a function that is already on the path goes back to that function's node.
     * Self times and arcs stay true. A function in between loses the inner call from its total. */
    bool fold_recursion;
    uint32_t max_nodes; /* the heaviest to keep; 0 for all */
    uint32_t max_depth; /* levels to keep; 0 for all */
    double threshold;   /* the share of the whole, from 0 to 1, below which a subtree is left out */
};

/* The least total that is kept. What is just at the threshold stays, however its sum was rounded.
 */
static inline double call_tree_least(const struct call_tree_options *options, double whole)
{
    return options->threshold * whole * (1 - 1e-9);
}

enum tree_flag {
    TREE_COUNTED = 1 << 0,   /* `calls` is known, at least in part */
    TREE_SHARED = 1 << 1,    /* top down by time: `calls` has those of other paths too */
    TREE_ELSEWHERE = 1 << 2, /* by calls: this function's children are under another node */
    TREE_RECURSIVE = 1 << 3, /* by calls: and that node is an ancestor of this one */
    TREE_FOLDED = 1 << 4,    /* top down by time: inner calls of its function were folded into it */
    TREE_PARTIAL = 1 << 5,   /* `calls` is only the least that it can be */
};

struct tree_node {
    uint32_t function; /* NONE for the root */
    uint32_t parent;   /* NONE for the root */
    uint32_t depth;    /* 0 for the root */
    uint32_t end;      /* the index after its last descendant, so that of its next sibling if any */
    uint32_t arc;      /* in summary.arcs, between it and its parent; or NONE */
    uint32_t flags;    /* enum tree_flag */
    uint64_t calls;    /* on that arc, in the whole profile; at depth 1, mostly the function's */
    double total;      /* self + omitted + the totals of its children */
    double self;
    double waiting; /* the part of `total` spent off the CPU; in a draft, of `self` */
    double omitted; /* in children that were left out */
    double omitted_waiting;
    uint32_t omitted_children;
};

/* Nodes are in preorder, the heavier sibling first, after a root that holds the whole. So a loop
 * visits them in the order of printing, and no walk needs recursion.
 *
 * By calls, each arc is one node and each function is expanded once, as near the root as it can
 * be. By time, a profile whose callers' time is estimated gives one level: it has no stacks. */
struct call_tree {
    VECTOR(struct tree_node) nodes;
};

void call_tree_build(struct call_tree *tree, const struct profile *profile,
                     const struct summary *summary, const struct call_tree_options *options);
void call_tree_free(struct call_tree *tree);

/* Whether hooks see this arc, as against only samples. A filter may still have voided its count. */
bool arc_is_hooked(const struct profile *profile, const struct arc *arc);

#endif
