/* SPDX-License-Identifier: GPL-3.0-or-later */
/* --group as text: one row for each library, source file or kind of thread. */
#include "model/overview/rollup.h"

#include <inttypes.h>

#include "support/text.h"
#include "views/amount.h"
#include "views/grid.h"
#include "views/header.h"
#include "views/row_order.h"
#include "views/terminal.h"

static void group_needs(const struct view_options *options, struct read_options *read)
{
    rollup_needs(options->group, read);
}

static void add_row(struct grid *grid, const struct report *report, const struct rollup_row *row)
{
    const double whole = report->summary->amount;
    grid_add(grid, "%s", amount_share(row->self, whole).text);
    grid_add(grid, "%s", row->self > 0 ? amount_brief(report->profile, row->self).text : "");
    grid_add(grid, "%s", amount_share(row->waiting, whole).text);
    grid_add(grid, "%s", amount_share(row->total, whole).text);
    grid_add_calls(grid, row->calls, HAS_CALLS(row), row->partial, row->recursive);
    grid_add_count(grid, row->threads, row->threads > 0);
    grid_add(grid, "%s", row->name);
}

static bool rollup_write(const struct report *report, FILE *out, struct error *error)
{
    static const char *const subjects[] = {
        [ROLLUP_MODULE] = "module", [ROLLUP_FILE] = "file", [ROLLUP_THREAD] = "thread"};
    (void)error;
    const struct view_options *options = report->options;
    struct rollup rollup;
    rollup_compute(&rollup, report->profile, report->summary, options->group);
    sortable_rows rows = {0};
    VECTOR_EACH (row, rollup.rows)
        VECTOR_PUSH(rows, {row->self, row->total, KNOWN_CALLS(row), row->name,
                           (uint32_t)(row - rollup.rows.items)});
    const uint32_t kept = rows_arrange(&rows, options->sort, options->top);

    header_write(report, out);
    struct grid grid = {.alignment = "rrrrrrl",
                        .width = report->terminal_width,
                        .hides_blank = true,
                        .bold = report->colour};
    grid_add(&grid, "self");
    grid_add(&grid, "%s", profile_is_time(report->profile) ? "time" : "events");
    grid_add_words(&grid, "off-CPU|total|calls |threads");
    grid_add(&grid, "%s", subjects[options->group]);
    bool recursive = false;
    for (uint32_t i = 0; i < kept; i++) {
        const struct rollup_row *row = &rollup.rows.items[rows.items[i].index];
        add_row(&grid, report, row);
        recursive |= row->counted && row->recursive;
    }
    grid_finish(&grid, out);
    if (kept < rows.count)
        fprintf(out, "%" PRIu32 " more row%s left out by --top.\n", rows.count - kept,
                text_plural(rows.count - kept));
    if (recursive)
        terminal_write_sentence(out, report->terminal_width, RECURSION_NOTE);
    VECTOR_FREE(rows);
    rollup_free(&rollup);
    return true;
}

const struct view view_rollup = {
    .name = "group", .paged = true, .needs = group_needs, .write = rollup_write};
