/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The functions in the order in which each was first called. */
#ifndef COMPARE_FIRST_CALLS_H
#define COMPARE_FIRST_CALLS_H

#include "model/profile.h"

struct first_call {
    uint32_t function;
    uint32_t caller; /* a function, or NONE if unknown */
    uint64_t process_start_ns;
    uint32_t order;
    uint32_t tail_depth; /* tail calls that were put back share one order: its place among them */
};

struct first_calls {
    struct first_call *items; /* for the caller to free */
    uint32_t count;
    uint32_t unordered; /* called functions left out, since a plain gmon.out keeps no order */
};

struct first_calls first_calls_compute(const struct profile *profile);

#endif
