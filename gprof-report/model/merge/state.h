/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the files of profile_merge share. */
#ifndef MODEL_MERGE_STATE_H
#define MODEL_MERGE_STATE_H

#include "model/merge/merge.h"

struct span {
    uint32_t first, count;
};

struct merge {
    struct profile *sum;
    const struct profile *part;
    const struct naming_options *naming;
    /* From the part's indexes to the sum's; NONE for what is left out. */
    uint32_t *modules, *sources, *functions, *bodies, *nodes;
    uint32_t *processes, *threads, *owners;
    /* A location becomes several where its inlined bodies become rows: the outermost comes first.
     */
    struct span *spans;
    VECTOR(uint32_t) levels;
};

static inline bool wants(const struct merge *merge, uint32_t detail)
{
    return (merge->sum->detail & detail) != 0;
}

static inline uint32_t translate(const uint32_t *table, uint32_t index)
{
    return index == NONE ? NONE : table[index];
}

static inline bool keeps_call(const struct merge *merge, const struct call *call)
{
    return call->count > 0 || call->uncounted || wants(merge, DETAIL_STATIC_CALLS);
}

/* Merges modules, sources, functions, inlined bodies, locations and nodes. */
void merge_code(struct merge *merge);
/* The sum's location for one of the part's, as the site of a call of `callee`, or of NONE. */
uint32_t merge_site(const struct merge *merge, uint32_t location, uint32_t callee);

#endif
