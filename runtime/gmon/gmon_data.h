/* SPDX-License-Identifier: MIT */
/* Sums a recording's samples and arcs over all threads, as far as they lie in the executable. */
#ifndef ARCPROF_GMON_GMON_DATA_H
#define ARCPROF_GMON_GMON_DATA_H

#include "base/arena.h"

/* The code is cut into pieces with a histogram each, so that a piece with no samples costs
 * nothing, and a bin that overflows repeats only its own piece. */
enum { GMON_BIN_SIZE = 4, GMON_PIECE_BINS = 16 * KB };

struct gmon_data {
    uint64_t low, high;        /* the executable's code, at link time; multiples of the bin size */
    uint64_t *weights;         /* one for each bin; NULL if there is no sample */
    uint64_t *heaviest;        /* the largest weight in each piece */
    uint64_t weight, signals;  /* of all bins */
    struct table *arcs;        /* (callee + TABLE_LOWEST_KEY, caller) to a count, or NULL */
    struct arena arena_before; /* all but the bins are in the thread's arena */
};

/* False if there is no memory. Context: signal. */
bool gmon_data_gather(struct gmon_data *data);
void gmon_data_free(struct gmon_data *data);

#endif
