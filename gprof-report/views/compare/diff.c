/* SPDX-License-Identifier: GPL-3.0-or-later */
/* --diff as text: each function before and after, the largest change first. */
#include <inttypes.h>
#include <math.h>

#include "compare/comparison.h"
#include "model/amount.h"
#include "support/text.h"
#include "views/amount.h"
#include "views/compare/views.h"
#include "views/grid.h"
#include "views/header.h"

enum { NUMBER_COLUMNS_WIDTH = 92, LARGEST_PERCENT = 9999 };

static void add_percent(struct grid *grid, double before, double after, const char *mark)
{
    const double percent = before > 0 ? 100 * (after - before) / before : INFINITY;
    if (compare_amounts(before, after) == 0)
        grid_add_words(grid, "");
    else if (percent > LARGEST_PERCENT)
        grid_add(grid, "%s%s", before > 0 ? ">9999%" : "from 0", mark);
    else
        grid_add(grid, "%+.1f%%%s", percent, mark);
}

static void add_time(struct grid *grid, const struct profile *profile,
                     const struct time_change *time)
{
    grid_add_amount(grid, profile, time->before);
    grid_add_amount(grid, profile, time->after);
    add_percent(grid, amount_rounded(time->before), amount_rounded(time->after),
                time->significant ? " " : "~");
}

static void add_calls(struct grid *grid, const struct change *change)
{
    grid_add_count(grid, change->calls.before, change->calls.before_known);
    if (change->calls.before_partial)
        grid_mark_partial(grid, 0);
    grid_add_count(grid, change->calls.after, change->calls.after_known);
    if (change->calls.after_partial)
        grid_mark_partial(grid, 0);
    const struct calls_change *calls = &change->like_calls;
    if (!calls->before_known || !calls->after_known || calls->before == calls->after)
        grid_add_words(grid, "");
    else if (calls->after > calls->before)
        grid_add(grid, "+%" PRIu64, calls->after - calls->before);
    else
        grid_add(grid, "-%" PRIu64, calls->before - calls->after);
}

static void write_table(const struct report *report, FILE *out)
{
    static const char *const marks[] = {[FATE_KEPT] = "",
                                        [FATE_NEW] = " (new)",
                                        [FATE_VANISHED] = " (vanished)",
                                        [FATE_UNCERTAIN] = ""};
    const struct comparison *comparison = report->comparison;
    const uint32_t top = report->options->top;
    struct display_names before, after;
    compare_names_create(&before, report, comparison->base, NUMBER_COLUMNS_WIDTH);
    compare_names_create(&after, report, report->profile, NUMBER_COLUMNS_WIDTH);
    bool *recursive = report_recursive_counts(report);
    struct grid grid = {.alignment = "rrrRrrRrrl", .width = report->terminal_width};
    grid_add_words(&grid, "self|self||total|total||calls|calls||");
    grid_add_words(&grid, "before|after|change |before|after|change |before|after|change|name");
    for (uint32_t i = 0; i < grid_rows_kept(comparison->changes.count, top); i++) {
        const struct change *change = &comparison->changes.items[i];
        add_time(&grid, report->profile, &change->self);
        add_time(&grid, report->profile, &change->total);
        add_calls(&grid, change);
        if (recursive != NULL && change->function != NONE && recursive[change->function])
            grid_mark_recursive(&grid, 1);
        grid_add(&grid, "%s%s",
                 change->function != NONE ? after.names[change->function]
                                          : before.names[change->base_function],
                 marks[change->fate]);
    }
    grid_finish(&grid, out);
    grid_write_omitted(out, comparison->changes.count, top);
    free(recursive);
    display_names_free(&before);
    display_names_free(&after);
}

static void write_headers(const struct report *report, FILE *out)
{
    struct report base = *report;
    base.profile = report->comparison->base;
    base.summary = report->comparison->base_summary;
    base.comparison = NULL;
    fputs("Before (", out);
    text_write_terminal(out, report->comparison->base_name);
    fputs("):\n", out);
    header_write(&base, out);
    fputs("After:\n", out);
    header_write(report, out);
}

static bool diff_write(const struct report *report, FILE *out, struct error *error)
{
    (void)error;
    const struct comparison *comparison = report->comparison;
    const int decimals = amount_decimals(report->profile);
    const double before = amount_rounded(comparison->amount_before);
    const double after = amount_rounded(comparison->amount_after);
    write_headers(report, out);
    fprintf(out, "In all: %.*f %s before, %.*f after", decimals, before,
            profile_unit(report->profile), decimals, after);
    if (before > 0)
        fprintf(out, " (%+.1f%%)", 100 * (after - before) / before);
    fprintf(out, ". A change marked ~ is within noise%s.\n\n",
            comparison->repeated ? ", as the repeated runs show it" : "");
    write_table(report, out);
    return true;
}

const struct view view_diff = {
    .name = "diff", .paged = true, .parts = PARTS_REFUSED, .write = diff_write};
