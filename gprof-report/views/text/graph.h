/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The numbered entries of the call graph. */
#ifndef VIEWS_TEXT_GRAPH_H
#define VIEWS_TEXT_GRAPH_H

#include "support/groups.h"
#include "views/text/listing.h"

/* A function, or a cycle as a whole. */
struct entry {
    double self, children;
    uint64_t calls;     /* for a cycle, from outside */
    uint64_t recursive; /* from itself; for a cycle, between its members */
    uint32_t cycle;     /* the entry of the cycle that it belongs to, or NONE */
    uint32_t index;     /* from 1 */
    bool partial;       /* `calls` has only those that were counted */
    bool chosen;        /* -q, -Q and --top allow it */
    bool printed;       /* it is chosen, and has something to show */
};

struct graph {
    double amount;
    uint32_t function_count; /* cycle N is entry function_count + N - 1 */
    uint32_t entry_count;
    uint32_t printable_count; /* before --top */
    struct entry *entries;
    uint32_t *order; /* entries, by index */

    const struct summary *summary;
    bool *repeats;          /* for each of the summary's arcs: see find_repeats */
    arc_list sites;         /* with -l, the arcs again with a line's row as the caller */
    struct groups parents;  /* by callee: `sites` with -l, else the summary's arcs */
    struct groups children; /* the summary's arcs, by caller */
    struct groups members;  /* functions, by the entry of their cycle */
};

void graph_build(struct graph *graph, const struct listing *listing);
void graph_free(struct graph *graph);

/* "[3]", or "(3)" for an entry that was turned off, or that a script must not follow. */
void graph_write_index(FILE *out, const struct entry *entry, bool follow);
/* What follows a name: " <cycle 1> [3]". */
void graph_write_suffix(FILE *out, const struct graph *graph, uint32_t function, bool follow);

#endif
