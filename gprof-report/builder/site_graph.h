/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The functions that may have run with one return address, and the jumps between them. */
#ifndef BUILDER_SITE_GRAPH_H
#define BUILDER_SITE_GRAPH_H

#include "builder/patched.h"

/* A way for control to leave a function, or the call at the site itself. */
struct transfer {
    uint32_t from;          /* a visitor; NONE for the call */
    struct symbol_id piece; /* the symbol that holds the instruction */
    uint64_t address;
    const char *import; /* the library function that it names, or NULL */
    uint32_t to;        /* a visitor; NONE if it leads to none, or is by pointer */
    bool by_pointer;
};

/* A function that may have run with the site's return address. */
struct visitor {
    struct symbol_id code;
    bool seen;          /* an arc says that it did */
    bool never_returns; /* it has no return instruction */
    uint32_t first_transfer, transfer_count;
};

/* The first transfer is the call. */
struct site_graph {
    VECTOR(struct visitor) visitors;
    VECTOR(struct transfer) transfers;
    struct map visitor_index;
};

/* `place` is that of the call, or NONE. */
void site_graph_build(struct site_graph *graph, struct builder *builder, const struct slots *slots,
                      uint32_t place, const struct arrival *arrivals, uint32_t count);
/* NONE if the code is unknown, or cannot have run there. */
uint32_t site_graph_find(const struct site_graph *graph, const struct builder *builder,
                         struct symbol_id code);
void site_graph_free(struct site_graph *graph);

#endif
