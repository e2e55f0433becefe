/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Where each function runs, relative to some selected ones. Hooks count arcs and not stacks, so a
 * function's calls can be put on one side only if all of its running is on that side. */
#ifndef FILTER_REACH_H
#define FILTER_REACH_H

#include "model/profile.h"

enum reach {
    REACH_SELECTED = 1 << 0,
    REACH_UNDER = 1 << 1,       /* selected, or calls and stacks lead here from one that is */
    REACH_MAYBE_UNDER = 1 << 2, /* the same, or code without hooks may have led here unseen */
    REACH_ELSEWHERE = 1 << 3,   /* it may run with no selected function on the stack */
    REACH_ABOVE = 1 << 4,       /* it leads to a selected function */
};

/* The enum reach of each function, for the caller to free. */
uint8_t *reach_compute(const struct profile *profile, const bool *selected);

/* The enum reach of `caller`, which may be NONE, in its calls to `callee`. */
uint8_t reach_of_caller(const struct profile *profile, const uint8_t *reach, uint32_t caller,
                        uint32_t callee);

static inline bool reach_only_under(uint8_t reach)
{
    return (reach & (REACH_UNDER | REACH_ELSEWHERE)) == REACH_UNDER;
}

/* For a profile without stacks: the part of each function's running that is under the selected
 * ones, if all its calls cost the same. For the caller to free. */
double *reach_estimate_shares(const struct profile *profile, const bool *selected);

#endif
