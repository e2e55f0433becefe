/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Amounts of the profile's unit, as people and other tools want them. */
#ifndef VIEWS_AMOUNT_H
#define VIEWS_AMOUNT_H

#include "model/amount.h"

struct amount_text {
    char text[48];
};

/* "1.52 s", "36.0 ms" or "120 page-faults". */
struct amount_text amount_text(const struct profile *profile, double amount);

/* For a column, with three digits: "1.52 s", "36.0 ns", or for events "12.5 k". */
struct amount_text amount_brief(const struct profile *profile, double amount);
struct amount_text amount_duration(double seconds);
struct amount_text amount_share(double part, double whole); /* "12.5%"; blank for nothing */

/* "CPU time", "wall time" or the event's name. */
const char *amount_title(const struct profile *profile);

/* For formats that hold integers: time in 1 / `per_second` seconds, events as they are. */
int64_t amount_integer(const struct profile *profile, double amount, double per_second);

static inline double percent_of(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

/* "1 call", "2 calls", or for a partial count "2+ calls". */
struct amount_text amount_calls(uint64_t calls, bool partial);

#endif
