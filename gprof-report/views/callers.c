/* SPDX-License-Identifier: GPL-3.0-or-later */
/* --who-calls: each caller of the functions that the option names, with its calls and their time.
 */
#include <inttypes.h>

#include "model/names/display_names.h"
#include "support/text.h"
#include "views/amount.h"
#include "views/grid.h"
#include "views/header.h"
#include "views/row_order.h"
#include "views/terminal.h"

enum { NUMBER_COLUMNS = 40, NARROWEST_NAME = 24 };

static void write_title(const struct report *report, const char *name,
                        const struct function_total *total, FILE *out)
{
    char *calls =
        !HAS_CALLS(total)
            ? string_copy("not counted")
            : string_format("%s%s", amount_calls(total->calls, total->partial).text,
                            total->partial ? ", as not all its callers were counted" : "");
    terminal_write_sentence(out, report->terminal_width, "Callers of %s: %s.", name, calls);
    free(calls);
}

static bool is_in_doubt(const struct arc *arc)
{
    return HAS_CALLS(arc) && arc->untraced > 0;
}

static void add_row(struct grid *grid, const struct report *report, const struct arc *arc,
                    const char *caller)
{
    const struct function_total *callee = &report->summary->functions[arc->callee];
    if (is_in_doubt(arc))
        grid_add(grid, "%" PRIu64 "?", arc->calls);
    else
        grid_add_calls(grid, arc->calls, HAS_CALLS(arc), arc->partial, false);
    grid_add(grid, "%s", amount_share((double)KNOWN_CALLS(arc), (double)KNOWN_CALLS(callee)).text);
    grid_add(grid, "%s", arc->total > 0 ? amount_brief(report->profile, arc->total).text : "");
    grid_add(grid, "%s", amount_share(arc->total, callee->total).text);
    grid_add(grid, "%s", caller);
}

static void write_callers(const struct report *report, uint32_t function, const char *const *names,
                          FILE *out)
{
    const struct summary *summary = report->summary;
    const struct view_options *options = report->options;
    sortable_rows rows = {0};
    VECTOR_EACH (arc, summary->arcs)
        if (arc->callee == function)
            VECTOR_PUSH(rows, {arc->self, arc->total, KNOWN_CALLS(arc),
                               arc->caller != NONE ? names[arc->caller] : NAME_SPONTANEOUS,
                               (uint32_t)(arc - summary->arcs.items)});
    const enum sort_key usual = options->by == BY_TIME ? SORT_TOTAL : SORT_CALLS;
    const uint32_t kept = rows_arrange(&rows, options->sort ?: usual, options->top);

    write_title(report, names[function], &summary->functions[function], out);
    struct grid grid = {.alignment = "rrRrl",
                        .width = report->terminal_width,
                        .hides_blank = true,
                        .bold = report->colour};
    grid_add_words(&grid, profile_is_time(report->profile) ? "calls |share|time|share|caller"
                                                           : "calls |share|events|share|caller");
    bool any_blank = false, any_in_doubt = false;
    for (uint32_t i = 0; i < kept; i++) {
        const struct arc *arc = &summary->arcs.items[rows.items[i].index];
        add_row(&grid, report, arc, rows.items[i].name);
        any_blank |= !HAS_CALLS(arc) && HAS_CALLS(&summary->functions[function]);
        any_in_doubt |= is_in_doubt(arc);
    }
    grid_finish(&grid, out);
    if (any_in_doubt)
        fputs("?: some may be tail calls by a function that this one called.\n", out);
    if (any_blank)
        fputs("A caller with no count was seen only in samples.\n", out);
    grid_write_omitted(out, rows.count, options->top);
    VECTOR_FREE(rows);
}

static bool callers_write(const struct report *report, FILE *out, struct error *error)
{
    (void)error;
    const struct code *code = report->profile->code;
    struct display_names names;
    display_source_names_create(&names, report->profile,
                                report_name_width(report, NUMBER_COLUMNS, NARROWEST_NAME));
    sortable_rows subjects = {0};
    for (uint32_t i = 0; i < code->functions.count; i++) {
        const struct function_total *total = &report->summary->functions[i];
        if ((code->functions.items[i].flags & FUNCTION_FOCUSED) && total->present)
            VECTOR_PUSH(subjects,
                        {total->self, total->total, KNOWN_CALLS(total), names.names[i], i});
    }
    rows_arrange(&subjects, SORT_CALLS, 0);
    header_write(report, out);
    VECTOR_EACH (subject, subjects) {
        fputs(subject > subjects.items ? "\n" : "", out);
        write_callers(report, subject->index, (const char *const *)names.names, out);
    }
    if (subjects.count == 0)
        fputs("No call of such a function was counted or sampled.\n", out);
    VECTOR_FREE(subjects);
    display_names_free(&names);
    return true;
}

const struct view view_callers = {.name = "who-calls", .paged = true, .write = callers_write};
