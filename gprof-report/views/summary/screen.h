/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the sections of the summary share. Each section ends with an empty line. */
#ifndef VIEWS_SUMMARY_SCREEN_H
#define VIEWS_SUMMARY_SCREEN_H

#include "model/lines.h"
#include "model/names/display_names.h"
#include "model/overview/overview.h"
#include "views/row_order.h"
#include "views/view.h"

struct screen {
    const struct report *report;
    uint32_t width; /* 0 for no limit */
    struct overview overview;
    struct display_names names;
    bool *recursive;          /* for each function */
    enum sort_key key;        /* of the first table */
    struct lines lines;       /* with --line */
    sortable_rows candidates; /* for the first table: functions, or with --line source lines */
    bool explained_recursion, explained_partial; /* the note on recursive counts is written once */
};

/* Fills in `key`, `lines` and `candidates`, but for their names. */
void screen_choose_candidates(struct screen *screen);
/* How many columns the tables need beside a name. */
uint32_t screen_figure_columns(const struct screen *screen);

void screen_write_ranking(struct screen *screen, uint32_t rows, FILE *out);
void screen_write_own(struct screen *screen, uint32_t rows, FILE *out);
void screen_write_path(const struct screen *screen, uint32_t rows, FILE *out);
void screen_write_commands(const struct screen *screen, FILE *out);

#endif
