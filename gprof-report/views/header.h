/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The few sentences that say how far to trust a profile, for any view to show. */
#ifndef VIEWS_HEADER_H
#define VIEWS_HEADER_H

#include "views/view.h"

struct header_line {
    char *text;   /* may hold the user's bytes */
    bool caution; /* it tells of something missing or doubtful */
};

struct header {
    VECTOR(struct header_line) lines;
};

void header_compose(struct header *header, const struct report *report);
void header_free(struct header *header);

#define COUNTING_ADVICE                                                                            \
    "For counts, run under 'arcprof --count', or compile with -pg or -finstrument-functions."

/* Whether it gives COUNTING_ADVICE, which no view should where it does not. */
bool header_blames_build(const struct report *report);

/* The lines as text, escaped and wrapped, then an empty line; nothing under --no-header. */
void header_write(const struct report *report, FILE *out);
/* The same, less what concerns samples. */
void header_write_for_trace(const struct report *report, FILE *out);

#endif
