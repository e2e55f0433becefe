/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The summary: the answer in one screen. Its tables get the lines that the rest leaves over. */
#include <inttypes.h>
#include <sys/param.h>

#include "model/components.h"
#include "model/overview/rollup.h"
#include "support/text.h"
#include "views/amount.h"
#include "views/grid.h"
#include "views/header.h"
#include "views/summary/screen.h"
#include "views/terminal.h"
#include "views/tree_choice.h"

enum {
    SCREEN_COLUMNS = 100,
    SCREEN_LINES = 39, /* of 40, as the shell's prompt follows */
    MOST_ROWS = 10,
    FEWEST_ROWS = 3,
    MOST_MODULES = 4,
    NARROWEST_NAME = 32,
};

static void summary_needs(const struct view_options *options, struct read_options *read)
{
    (void)options;
    read->lines = true;
}

static void write_modules(const struct screen *screen, FILE *out)
{
    const struct report *report = screen->report;
    const double whole = report->summary->amount;
    struct rollup rollup;
    rollup_compute(&rollup, report->profile, report->summary, ROLLUP_MODULE);
    char *text = string_copy("By module:");
    double rest = 0;
    VECTOR_EACH (row, rollup.rows) {
        if (row - rollup.rows.items >= MOST_MODULES || row->self <= 0)
            rest += row->self;
        else
            string_append(&text, "%s %s %s", row > rollup.rows.items ? "," : "", row->name,
                          amount_share(row->self, whole).text);
    }
    if (rest > 0)
        string_append(&text, ", others %s", amount_share(rest, whole).text);
    terminal_write_sentence(out, screen->width, "%s.", text);
    free(text);
    rollup_free(&rollup);
}

/* Says whose calls they are: "Called 30 times, 20 of them by f." */
static char *describe_calls(const struct screen *screen)
{
    const uint32_t function = screen->overview.costliest;
    const struct function_total *total = &screen->report->summary->functions[function];
    const struct arc *from = screen->overview.costliest_from;
    if (from != NULL && screen->overview.authorship[from->caller] == CODE_START_UP)
        from = NULL;
    const char *caller = from != NULL ? screen->names.names[from->caller] : NULL;
    if (KNOWN_CALLS(total) == 0) {
        if (from == NULL)
            return string_copy("");
        const bool only = compare_amounts(from->total, total->total) >= 0;
        return string_format(" Called %sby %s.", only ? "" : "chiefly ", caller);
    }
    char *text = string_format(" Called %s%" PRIu64 " time%s%s", total->partial ? "at least " : "",
                               total->calls, text_plural(total->calls),
                               screen->recursive[function] ? " with recursion" : "");
    if (from == NULL)
        string_append(&text, ".");
    else if (!from->counted || from->calls == 0)
        string_append(&text, "; its time comes chiefly from %s.", caller);
    else if (from->calls == total->calls && total->counted)
        string_append(&text, ", by %s.", caller);
    else if (percent_of(from->total, total->total) >= 99.5)
        string_append(&text, ", %" PRIu64 " of them by %s.", from->calls, caller);
    else
        string_append(&text, ", %" PRIu64 " of them by %s (%.0f%% of its time).", from->calls,
                      caller, percent_of(from->total, total->total));
    return text;
}

static void write_costliest(const struct screen *screen, FILE *out)
{
    const uint32_t function = screen->overview.costliest;
    if (function == NONE)
        return;
    const struct summary *summary = screen->report->summary;
    const double direct = screen->overview.direct[function];
    const bool with_libraries = compare_amounts(direct, summary->functions[function].self) > 0;
    char *calls = describe_calls(screen);
    fputs(screen->report->colour ? "\033[1m" : "", out);
    terminal_write_sentence(out, screen->width, "Costliest own function: %s",
                            screen->names.names[function]);
    fputs(screen->report->colour ? "\033[0m" : "", out);
    terminal_write_sentence(out, screen->width, "  %s %s.%s",
                            amount_share(direct, summary->amount).text,
                            with_libraries ? "with its library calls" : "in itself", calls);
    free(calls);
}

static void write_opening(const struct screen *screen, FILE *out)
{
    struct report report = *screen->report;
    report.terminal_width = screen->width;
    header_write(&report, out);
    if (report.summary->amount > 0 && report.summary->signals > 0) {
        write_costliest(screen, out);
        write_modules(screen, out);
        fputc('\n', out);
    }
    if (screen->candidates.count == 0)
        terminal_write_sentence(out, screen->width, "%s",
                                tree_shortfall(&report, screen->key == SORT_CALLS)
                                    ?: "No function has a share worth a row.");
}

static char *render_tables(struct screen *screen, uint32_t rows)
{
    const uint32_t fewer = screen->report->options->top ?: MAX(rows * 3 / 4, FEWEST_ROWS);
    char *text;
    size_t size;
    FILE *out = memory_stream(&text, &size);
    screen->explained_recursion = screen->explained_partial = false;
    screen_write_ranking(screen, rows, out);
    screen_write_own(screen, fewer, out);
    screen_write_path(screen, fewer, out);
    fclose(out);
    return text;
}

static char *render(const struct screen *screen, void (*write)(const struct screen *, FILE *))
{
    char *text;
    size_t size;
    FILE *out = memory_stream(&text, &size);
    write(screen, out);
    fclose(out);
    return text;
}

static void write_screen(struct screen *screen, FILE *out)
{
    const uint32_t top = screen->report->options->top;
    char *opening = render(screen, write_opening);
    char *commands = render(screen, screen_write_commands);
    const size_t fixed_lines = text_count_lines(opening) + text_count_lines(commands);
    char *tables = render_tables(screen, top ?: MOST_ROWS);
    for (uint32_t rows = MOST_ROWS - 1;
         top == 0 && rows >= FEWEST_ROWS && fixed_lines + text_count_lines(tables) > SCREEN_LINES;
         rows--) {
        free(tables);
        tables = render_tables(screen, rows);
    }
    fprintf(out, "%s%s%s", opening, tables, commands);
    free(opening);
    free(tables);
    free(commands);
}

static bool summary_write(const struct report *report, FILE *out, struct error *error)
{
    (void)error;
    const struct profile *profile = report->profile;
    struct screen screen = {
        .report = report,
        .recursive = components_find_recursive(report->summary, profile->code->functions.count),
    };
    if (!report->options->full_names)
        screen.width = MIN(report->terminal_width ?: SCREEN_COLUMNS, SCREEN_COLUMNS);
    overview_compute(&screen.overview, profile, report->summary);
    screen_choose_candidates(&screen);
    const uint32_t figures = screen_figure_columns(&screen);
    display_source_names_create(
        &screen.names, profile,
        screen.width == 0 ? 0 : MAX(screen.width, figures + NARROWEST_NAME) - figures);

    write_screen(&screen, out);

    display_names_free(&screen.names);
    VECTOR_FREE(screen.candidates);
    lines_free(&screen.lines);
    overview_free(&screen.overview);
    free(screen.recursive);
    return true;
}

const struct view view_summary = {
    .name = "summary",
    .help = "the answer in one screen",
    .paged = true,
    .needs = summary_needs,
    .write = summary_write,
};
