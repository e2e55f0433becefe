/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How long calls take: time mode's timings, summed for each function and each arc. */
#ifndef MODEL_TIMED_CALL_TIMES_H
#define MODEL_TIMED_CALL_TIMES_H

#include "model/profile.h"

/* In seconds. `total` counts recursion once; the last four are of single calls, with callees. */
struct call_time {
    uint32_t caller, callee; /* a function's own row has no caller, and an arc's may have none */
    uint64_t calls;
    double total, self;
    double min, median, p99, max;
};

typedef VECTOR(struct call_time) call_time_list;

struct call_times {
    call_time_list functions, arcs; /* the largest total first */
};

void call_times_compute(struct call_times *times, const struct profile *profile);
void call_times_free(struct call_times *times);

/* The shortest call that a bucket holds. */
double call_times_bucket_start_ns(uint32_t bucket);

#endif
