/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Totals for each function and each arc, derived from a profile after its filters. */
#ifndef MODEL_SUMMARY_H
#define MODEL_SUMMARY_H

#include "model/profile.h"

struct function_total {
    double self, total; /* a sample counts once, however deep the recursion */
    double self_waiting, total_waiting;
    double self_kernel, total_kernel; /* if profile_knows_kernel */
    uint64_t self_signals, total_signals;
    uint64_t calls; /* with recursive ones */
    uint64_t calls_from_itself;
    bool counted;        /* `calls` is exact */
    bool partial;        /* `calls` is only the least that it can be. With neither, it is unknown */
    bool misses_callers; /* as code_misses_callers, also where no count is left to show */
    bool present;        /* it has time, calls or an arc */
    uint32_t cycle;      /* from 1, where callers' time is estimated; else 0 */
};

struct arc {
    uint32_t caller; /* a function, or NONE */
    uint32_t callee;
    uint64_t calls;
    uint64_t untraced;     /* as for a call */
    bool counted, partial; /* as for a function */
    double total;          /* a sample counts once */
    double self;           /* the part of `total` spent in the callee itself */
};

struct summary {
    double amount, waiting, kernel; /* the sums of all self values */
    uint64_t signals;
    struct function_total *functions; /* parallel to profile.functions */
    VECTOR(struct arc) arcs;          /* sorted by caller, then callee */
};

/* Measures callers' time from the stacks, or estimates it from counts if profile->estimated. */
void summary_compute(struct summary *summary, const struct profile *profile);
void summary_free(struct summary *summary);

/* An estimate gives no time to such an arc, which says nothing of its weight. */
static inline bool summary_is_in_cycle(const struct summary *summary, uint32_t caller,
                                       uint32_t callee)
{
    const uint32_t cycle = summary->functions[callee].cycle;
    return caller == callee || (cycle != 0 && cycle == summary->functions[caller].cycle);
}

/* For a function's total, an arc or a group: whether it has a count to show, exact or partial; and
 * that count, or else 0. */
#define HAS_CALLS(row) ((row)->counted || (row)->partial)
#define KNOWN_CALLS(row) (HAS_CALLS(row) ? (row)->calls : 0)

/* NULL if there is none. */
const struct arc *summary_find_arc(const struct summary *summary, uint32_t caller, uint32_t callee);

#endif
