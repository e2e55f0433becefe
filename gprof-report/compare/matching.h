/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds the same function in the profiles of two builds. */
#ifndef COMPARE_MATCHING_H
#define COMPARE_MATCHING_H

#include "compare/comparison.h"

/* For each function after, its counterpart before or NONE. The caller frees the array. */
uint32_t *match_functions(struct comparison_side before, struct comparison_side after);

#endif
