/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The functions that a pair of options, such as -p and -P, includes and excludes. */
#ifndef MODEL_CHOICE_H
#define MODEL_CHOICE_H

#include <stdbool.h>
#include <stdint.h>

struct choice {
    bool *included, *excluded; /* parallel to profile.functions */
    bool any_included, any_excluded;
};

/* Inclusion wins over exclusion, and shuts out whatever it does not name. */
static inline bool choice_admits(const struct choice *choice, uint32_t function)
{
    return choice->included[function] || (!choice->any_included && !choice->excluded[function]);
}

static inline bool choice_bars(const struct choice *choice, uint32_t function)
{
    return choice->excluded[function] && !choice->included[function];
}

static inline bool choice_is_all(const struct choice *choice)
{
    return !choice->any_included && !choice->any_excluded;
}

#endif
