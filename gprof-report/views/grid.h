/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A table of text whose columns are as wide as their widest cell. */
#ifndef VIEWS_GRID_H
#define VIEWS_GRID_H

#include <stdio.h>

#include "model/profile.h"

struct grid {
    /* A letter for each column: l or r, in upper case after a wider gap; or f for names, which
     * follow each other without padding. A last l is the same as f. */
    const char *alignment;
    uint32_t width;       /* of the terminal, or 0. A name that would pass it starts a new line */
    bool hides_blank;     /* a column is left out if only its first cell, the heading, has text */
    bool bold;            /* the first row */
    bool has_marks;       /* grid_mark_recursive has set one */
    bool has_partial;     /* some count has the mark that PARTIAL_NOTE explains */
    VECTOR(char *) cells; /* row by row, safe for a terminal */
};

void grid_add(struct grid *grid, const char *format, ...) PRINTF_LIKE(2);
void grid_add_words(struct grid *grid, const char *words); /* a cell for each, parted by '|' */
void grid_add_amount(struct grid *grid, const struct profile *profile, double amount);
void grid_add_count(struct grid *grid, uint64_t count, bool known); /* blank if unknown */
/* The same with a column after it, for one of the marks that these notes explain. */
void grid_add_calls(struct grid *grid, uint64_t count, bool known, bool partial, bool recursive);

#define RECURSION_NOTE "r: the count includes recursive calls."
#define PARTIAL_NOTE "+: at least this many, since some calls could not be counted."

/* Each adds its mark to the cell `back` places before the last one, if the cell has text. */
void grid_mark_partial(struct grid *grid, uint32_t back);
void grid_mark_recursive(struct grid *grid, uint32_t back);

/* Writes the table and, if a count was marked that way, the note. Then it frees the table. */
void grid_finish(struct grid *grid, FILE *out);

/* How many rows `top` keeps; and the line that says what it left out. */
uint32_t grid_rows_kept(uint32_t rows, uint32_t top);
void grid_write_omitted(FILE *out, uint32_t rows, uint32_t top);

#endif
