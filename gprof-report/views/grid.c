/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Lays out every table of text but GNU gprof's. */
#include "views/grid.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "model/amount.h"
#include "support/memory.h"
#include "support/text.h"
#include "views/amount.h"
#include "views/terminal.h"

#define HIDDEN SIZE_MAX

enum { GAP = 2, WIDE_GAP = 4, LEAST_NAME = 28 };

void grid_add(struct grid *grid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = string_format_list(format, arguments);
    va_end(arguments);
    VECTOR_PUSH(grid->cells, text_for_terminal(text));
    free(text);
}

void grid_add_words(struct grid *grid, const char *words)
{
    for (size_t length;; words += length + 1) {
        length = strcspn(words, "|");
        grid_add(grid, "%.*s", (int)length, words);
        if (words[length] == '\0')
            return;
    }
}

void grid_add_amount(struct grid *grid, const struct profile *profile, double amount)
{
    grid_add(grid, "%.*f", amount_decimals(profile), amount_rounded(amount));
}

void grid_add_count(struct grid *grid, uint64_t count, bool known)
{
    if (known)
        grid_add(grid, "%" PRIu64, count);
    else
        grid_add_words(grid, "");
}

void grid_add_calls(struct grid *grid, uint64_t count, bool known, bool partial, bool recursive)
{
    if (known)
        grid_add(grid, "%" PRIu64 "%c", count, partial ? '+' : recursive ? 'r' : ' ');
    else
        grid_add_words(grid, "");
    grid->has_partial |= known && partial;
}

static bool mark_cell(struct grid *grid, uint32_t back, char mark)
{
    char **cell = &grid->cells.items[grid->cells.count - 1 - back];
    if (**cell == '\0')
        return false;
    string_append(cell, "%c", mark);
    return true;
}

void grid_mark_partial(struct grid *grid, uint32_t back)
{
    grid->has_partial |= mark_cell(grid, back, '+');
}

void grid_mark_recursive(struct grid *grid, uint32_t back)
{
    grid->has_marks |= mark_cell(grid, back, 'r');
}

struct layout {
    size_t columns;
    size_t *widths; /* HIDDEN for a column that is left out */
    bool tight;     /* every gap is one space */
    size_t name_column;
};

static bool holds_names(const struct grid *grid, size_t column)
{
    const char *letter = &grid->alignment[column];
    return *letter == 'f' || (*letter == 'l' && letter[1] == '\0');
}

static size_t gap_before(const struct grid *grid, const struct layout *layout, size_t column)
{
    if (column == 0)
        return 0;
    return layout->tight ? 1 : isupper(grid->alignment[column]) ? WIDE_GAP : GAP;
}

static size_t find_name_column(const struct grid *grid, const struct layout *layout)
{
    size_t used = 0;
    for (size_t column = 0; column < layout->columns; column++) {
        if (holds_names(grid, column))
            return used + gap_before(grid, layout, column);
        if (layout->widths[column] != HIDDEN)
            used += gap_before(grid, layout, column) + layout->widths[column];
    }
    return used;
}

static struct layout lay_out(const struct grid *grid)
{
    struct layout layout = {.columns = strlen(grid->alignment)};
    layout.widths = NEW_ARRAY(size_t, layout.columns);
    for (size_t column = 0; column < layout.columns; column++) {
        bool blank = grid->hides_blank;
        for (size_t i = column; i < grid->cells.count; i += layout.columns) {
            const size_t width = text_terminal_width(grid->cells.items[i]);
            layout.widths[column] = MAX(layout.widths[column], width);
            blank &= i == column || width == 0;
        }
        if (blank)
            layout.widths[column] = HIDDEN;
    }
    layout.tight = grid->width != 0 && find_name_column(grid, &layout) + LEAST_NAME > grid->width;
    layout.name_column = find_name_column(grid, &layout);
    return layout;
}

/* Spaces are written only before text, so that no line ends in them. */
static void write_row(const struct grid *grid, const struct layout *layout, char *const *cells,
                      FILE *out)
{
    size_t spaces = 0, used = 0;
    for (size_t column = 0; column < layout->columns; column++) {
        if (layout->widths[column] == HIDDEN)
            continue;
        const size_t width = text_terminal_width(cells[column]);
        const bool name = holds_names(grid, column);
        const size_t padding = name ? 0 : layout->widths[column] - width;
        const bool left = tolower(grid->alignment[column]) == 'l';
        spaces += gap_before(grid, layout, column) + (left ? 0 : padding);
        if (width > 0 && name && grid->width != 0 && used + spaces + width > grid->width) {
            used = terminal_write_below(out, cells[column], layout->name_column, grid->width);
            spaces = 0;
        } else if (width > 0) {
            fprintf(out, "%*s%s", (int)spaces, "", cells[column]);
            used += spaces + width;
            spaces = 0;
        }
        spaces += left ? padding : 0;
    }
}

void grid_finish(struct grid *grid, FILE *out)
{
    const struct layout layout = lay_out(grid);
    for (size_t i = 0; i + layout.columns <= grid->cells.count; i += layout.columns) {
        const bool bold = grid->bold && i == 0;
        fputs(bold ? "\033[1m" : "", out);
        write_row(grid, &layout, &grid->cells.items[i], out);
        fputs(bold ? "\033[0m\n" : "\n", out);
    }
    if (grid->has_marks)
        fputs(RECURSION_NOTE "\n", out);
    if (grid->has_partial)
        fputs(PARTIAL_NOTE "\n", out);
    free(layout.widths);
    VECTOR_EACH (cell, grid->cells)
        free(*cell);
    VECTOR_FREE(grid->cells);
}

uint32_t grid_rows_kept(uint32_t rows, uint32_t top)
{
    return top > 0 && top < rows ? top : rows;
}

void grid_write_omitted(FILE *out, uint32_t rows, uint32_t top)
{
    const uint32_t omitted = rows - grid_rows_kept(rows, top);
    if (omitted > 0)
        fprintf(out, "%" PRIu32 " more function%s left out by --top.\n", omitted,
                text_plural(omitted));
}
