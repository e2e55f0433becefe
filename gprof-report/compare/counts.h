/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which counts of two profiles may be compared. */
#ifndef COMPARE_COUNTS_H
#define COMPARE_COUNTS_H

#include "compare/comparison.h"

/* Fills in the calls of each change, and their sums. */
void counts_compare(struct comparison *comparison, struct comparison_side before,
                    struct comparison_side after);

/* Whether any function was counted by a hook of its own, as against a patch. */
bool counts_have_hooks(const struct profile *profile);

#endif
