/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Two profiles side by side, function by function, with the noise to expect in each change. */
#ifndef COMPARE_COMPARISON_H
#define COMPARE_COMPARISON_H

#include "model/profile.h"
#include "model/summary.h"

struct time_change {
    double before, after; /* in the profiles' unit */
    double noise;         /* the largest difference that two runs of one program would explain */
    bool significant;     /* the difference is larger than that */
};

struct calls_change {
    uint64_t before, after;
    bool before_known, after_known;
    bool before_partial, after_partial; /* a known count may be only the least that it can be */
};

enum fate {
    FATE_KEPT,
    FATE_NEW,
    FATE_VANISHED,
    FATE_UNCERTAIN, /* in one profile only, but uncounted and so small that samples may miss it */
};

/* One function, in either profile or in both. The strings belong to the profiles. */
struct change {
    uint32_t base_function; /* in comparison.base; NONE for a new function */
    uint32_t function;      /* in the report's profile; NONE for one that vanished */
    const char *name;
    const char *module; /* a base name; NULL for <profiler> and its kin */
    const char *unit;   /* as function.unit */
    struct time_change self, total;
    struct calls_change calls;
    /* The part of `calls` that both sides counted alike, which is what may be compared. It is known
     * on both sides or on neither. */
    struct calls_change like_calls;
    enum fate fate;
    bool judged;     /* false for rows that stand for no one function in both builds */
    bool per_thread; /* an OpenMP body or runtime function: its count follows the threads */
    /* The next change in a ring of those whose names differ only in the compiler's numbers. */
    uint32_t next_sibling;
};

struct comparison {
    const char *base_name; /* as given to --diff */
    const struct profile *base;
    const struct summary *base_summary;
    double amount_before, amount_after; /* of the whole profiles */
    bool estimated;                     /* on either side, so totals are guesses */
    VECTOR(struct change) changes;      /* the largest first */
    uint32_t *change_of;                /* parallel to profile.functions: a change, or NONE */
    uint32_t *change_of_base;           /* likewise for base->functions */
    struct calls_change
        all_calls; /* the like calls of counted functions, but for those `per_thread` */
    struct calls_change library_calls; /* and those of partly counted ones */
    uint32_t runs_before, runs_after;
    bool repeated; /* each side repeats one command, so the noise between runs was measured */
    bool crowded;  /* on either side, the program often had to wait for a core */
};

struct comparison_side {
    const struct profile *profile;
    const struct summary *summary;
};

struct comparison_options {
    const char *base_name;
    bool by_calls;     /* sort by the change in calls, not in time */
    double jitter;     /* as noise_model.jitter */
    bool jitter_given; /* by the user, who then answers for a crowded machine too */
};

/* Both sides must have one clock and processes told apart, and outlive the comparison. */
void comparison_compute(struct comparison *comparison, struct comparison_side before,
                        struct comparison_side after, const struct comparison_options *options);
void comparison_free(struct comparison *comparison);

#endif
