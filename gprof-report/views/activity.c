/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What processes did in one window of --watch, as a table like top's. */
#include <inttypes.h>

#include "model/names/display_names.h"
#include "support/memory.h"
#include "views/amount.h"
#include "views/grid.h"
#include "views/header.h"
#include "views/row_order.h"
#include "views/terminal.h"

enum { TERMINAL_ROWS = 16, NAME_COLUMN = 46, NARROWEST_NAME = 20 };

static void write_row(FILE *out, const struct report *report, const struct sortable_row *row,
                      char mark)
{
    const double amount = report->summary->amount;
    const double window = report->profile->window;
    fprintf(out, "%6.1f %7.1f %13.*f ", percent_of(row->self, amount),
            percent_of(row->total, amount), amount_decimals(report->profile), row->self / window);
    const double rate = (double)row->calls / window;
    if (HAS_CALLS(&report->summary->functions[row->index]))
        fprintf(out, "%15.*f%c ", rate < 100 ? 1 : 0, rate, mark);
    else
        fprintf(out, "%15s  ", "");
    terminal_write_clipped(out, row->name,
                           report_name_width(report, NAME_COLUMN, NARROWEST_NAME) ?: SIZE_MAX);
    fputc('\n', out);
}

static bool activity_write(const struct report *report, FILE *out, struct error *error)
{
    (void)error;
    struct display_names names;
    display_names_create(&names, report->profile,
                         report_name_width(report, NAME_COLUMN, NARROWEST_NAME));
    sortable_rows rows = {0};
    for (uint32_t i = 0; i < report->profile->code->functions.count; i++) {
        const struct function_total *total = &report->summary->functions[i];
        if (total->total > 0 || total->calls > 0)
            VECTOR_PUSH(rows, {total->self, total->total, total->calls, names.names[i], i});
    }
    const uint32_t top = report->options->top ?: report->terminal_width ? TERMINAL_ROWS : 0;
    const uint32_t shown = rows_arrange(&rows, report->options->sort, top);

    header_write(report, out);
    char *per_second = string_format("%s/s", profile_unit(report->profile));
    fprintf(out, "%6s %7s %13s %15s  %s\n", "self%", "total%", per_second, "calls/s", "name");
    free(per_second);
    bool *recursive = report_recursive_counts(report);
    bool any_marked = false, any_partial = false;
    for (uint32_t i = 0; i < shown; i++) {
        const struct sortable_row *row = &rows.items[i];
        const bool partial = report->summary->functions[row->index].partial;
        const bool marked =
            !partial && recursive != NULL && recursive[row->index] && row->calls > 0;
        write_row(out, report, row, partial ? '+' : marked ? 'r' : ' ');
        any_partial |= partial;
        any_marked |= marked;
    }
    free(recursive);
    if (any_marked)
        fputs(RECURSION_NOTE "\n", out);
    if (any_partial)
        fputs(PARTIAL_NOTE "\n", out);
    if (shown < rows.count)
        fprintf(out, "... and %u more; --top shows them\n", rows.count - shown);
    fputc('\n', out);
    VECTOR_FREE(rows);
    display_names_free(&names);
    return true;
}

const struct view view_activity = {.name = "activity", .write = activity_write};
