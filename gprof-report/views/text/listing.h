/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the sections of the text view share. */
#ifndef VIEWS_TEXT_LISTING_H
#define VIEWS_TEXT_LISTING_H

#include "model/amount.h"
#include "views/view.h"

struct listing {
    const struct report *report;
    const struct gprof_options *options;
    FILE *out;
    bool started; /* a section has been written */
    uint32_t top; /* --top; UINT32_MAX for all */

    const struct selection *selection;
    const struct profile *profile; /* these three are those of the selection's tables */
    const struct summary *summary;
    const struct lines *lines;

    char **labels;        /* for each row: safe to print */
    uint32_t *name_ranks; /* for each function: its place in order of symbols */

    double scale;  /* printed amounts are multiplied by it */
    char unit[24]; /* of the printed amounts */
};

void listing_open(struct listing *listing, const struct report *report, FILE *out);
void listing_close(struct listing *listing);

/* Writes the form feed that parts a section from the one before. */
void listing_start_section(struct listing *listing);
void listing_write_omitted(const struct listing *listing, uint32_t count, const char *noun);
void listing_write_granularity(const struct listing *listing, double amount);

enum { SHARE_MARGIN = 16 };
/* An amount and its share of the run in that many columns, which are blank for zero. */
void listing_write_share(const struct listing *listing, FILE *out, double amount);

/* Whether the profile never saw the function, and gives no reason to think that it ran unseen. */
bool listing_is_idle(const struct listing *listing, uint32_t function);

/* As GNU gprof's tables count them: without direct recursion, and 0 where unknown or partial. */
uint64_t listing_calls(const struct function_total *total);

#endif
