/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The summary's three tables: the top functions, the program's own, and the hottest path. */
#include <inttypes.h>
#include <sys/param.h>

#include "support/file.h"
#include "support/text.h"
#include "views/amount.h"
#include "views/grid.h"
#include "views/summary/screen.h"
#include "views/tree_choice.h"

#define LEAST_SHARE 0.001       /* a smaller one has a row only under --top */
#define LEAST_KERNEL_SHARE 0.05 /* of the run, for a column of its own */

/* With the gap that follows each. */
enum { SHARE_COLUMNS = 8, AMOUNT_COLUMNS = 9, PER_CALL_COLUMNS = 10, PLACE_COLUMNS = 20 };

static const struct function_total *total_of(const struct screen *screen, uint32_t function)
{
    return &screen->report->summary->functions[function];
}

static bool is_worth_a_row(const struct screen *screen, double amount)
{
    const struct report *report = screen->report;
    return amount > (report->options->top != 0 ? 0 : LEAST_SHARE * report->summary->amount);
}

static bool by_line(const struct screen *screen)
{
    return screen->lines.rows.count > 0;
}

static bool shows_kernel(const struct screen *screen)
{
    const struct summary *summary = screen->report->summary;
    return profile_knows_kernel(screen->report->profile) &&
           summary->kernel > LEAST_KERNEL_SHARE * summary->amount;
}

static void choose_lines(struct screen *screen)
{
    lines_find(&screen->lines, screen->report->profile);
    lines_measure(&screen->lines, screen->report->profile);
    VECTOR_EACH (line, screen->lines.rows)
        if (is_worth_a_row(screen, line->self))
            VECTOR_PUSH(screen->candidates,
                        {.self = line->self, .index = (uint32_t)(line - screen->lines.rows.items)});
}

void screen_choose_candidates(struct screen *screen)
{
    const struct report *report = screen->report;
    const enum sort_key asked = report->options->sort;
    screen->key = asked != SORT_DEFAULT ? asked : tree_by_calls(report) ? SORT_CALLS : SORT_SELF;
    /* A line has only self time. */
    if (report->options->gprof.lines && (screen->key == SORT_SELF || screen->key == SORT_NAME)) {
        choose_lines(screen);
        return;
    }
    /* The header names the busiest library functions, which would otherwise fill a short table. */
    bool has_whole_counts = false;
    for (uint32_t i = 0; i < report->profile->code->functions.count; i++)
        has_whole_counts |= total_of(screen, i)->counted && total_of(screen, i)->calls > 0;
    for (uint32_t i = 0; i < report->profile->code->functions.count; i++) {
        const struct function_total *total = total_of(screen, i);
        const bool crowds = total->misses_callers && has_whole_counts && asked != SORT_CALLS;
        const uint64_t calls = KNOWN_CALLS(total);
        const bool wanted =
            screen->key == SORT_CALLS || report->summary->signals == 0
                ? calls > 0 && !crowds
                : is_worth_a_row(screen, screen->key == SORT_TOTAL ? total->total : total->self);
        if (wanted && screen->overview.authorship[i] != CODE_START_UP)
            VECTOR_PUSH(screen->candidates, {total->self, total->total, calls, NULL, i});
    }
}

uint32_t screen_figure_columns(const struct screen *screen)
{
    const struct summary *summary = screen->report->summary;
    uint64_t most_calls = 0;
    for (uint32_t i = 0; i < screen->report->profile->code->functions.count; i++)
        most_calls = MAX(most_calls, summary->functions[i].calls);
    const uint32_t digits = (uint32_t)snprintf(NULL, 0, "%" PRIu64, MAX(most_calls, 10000));
    const uint32_t counts = most_calls > 0 ? digits + sizeof "r " + PER_CALL_COLUMNS : 0;
    return SHARE_COLUMNS + AMOUNT_COLUMNS + (summary->waiting > 0 ? AMOUNT_COLUMNS : 0) +
           (shows_kernel(screen) ? SHARE_COLUMNS : 0) +
           MAX(counts, by_line(screen) ? PLACE_COLUMNS : 0);
}

static struct grid start_table(const struct screen *screen, const char *alignment)
{
    return (struct grid){.alignment = alignment,
                         .width = screen->width,
                         .hides_blank = true,
                         .bold = screen->report->colour};
}

static void finish_table(struct screen *screen, struct grid *grid, bool marked_recursive, FILE *out)
{
    const bool has_partial = grid->has_partial;
    grid->has_partial &= !screen->explained_partial;
    screen->explained_partial |= has_partial;
    grid_finish(grid, out);
    if (marked_recursive && !screen->explained_recursion)
        fputs(RECURSION_NOTE "\n", out);
    screen->explained_recursion |= marked_recursive;
    fputc('\n', out);
}

static void add_share(struct grid *grid, const struct screen *screen, double amount)
{
    grid_add(grid, "%s", amount_share(amount, screen->report->summary->amount).text);
}

static void add_amount(struct grid *grid, const struct screen *screen, double amount)
{
    grid_add(grid, "%s", amount > 0 ? amount_brief(screen->report->profile, amount).text : "");
}

/* The count, and `amount` for each call. Returns whether the count is marked as recursive. */
static bool add_calls(struct grid *grid, const struct screen *screen, uint32_t function,
                      double amount)
{
    const struct function_total *total = total_of(screen, function);
    const bool known = total->counted && total->calls > 0;
    grid_add_calls(grid, total->calls, known || total->partial, total->partial,
                   screen->recursive[function]);
    add_amount(grid, screen, known ? amount / (double)total->calls : 0);
    return known && screen->recursive[function];
}

static const char *amount_heading(const struct screen *screen)
{
    return profile_is_time(screen->report->profile) ? "time" : "events";
}

static void write_lines(struct screen *screen, uint32_t rows, FILE *out)
{
    const struct code *code = screen->report->profile->code;
    struct grid grid = start_table(screen, "rrll");
    grid_add(&grid, "self");
    grid_add(&grid, "%s", amount_heading(screen));
    grid_add_words(&grid, "line|in function");
    for (uint32_t i = 0; i < rows; i++) {
        const struct line_row *line = &screen->lines.rows.items[screen->candidates.items[i].index];
        add_share(&grid, screen, line->self);
        add_amount(&grid, screen, line->self);
        if (line->source == NONE)
            grid_add_words(&grid, "");
        else
            grid_add(&grid, "%s:%" PRIu32, path_base_name(code->sources.items[line->source].path),
                     line->line);
        grid_add(&grid, "%s", screen->names.names[line->function]);
    }
    finish_table(screen, &grid, false, out);
}

static void write_functions(struct screen *screen, uint32_t rows, FILE *out)
{
    const bool by_total = screen->key == SORT_TOTAL;
    const char *measure = by_total ? "total" : "self";
    struct grid grid = start_table(screen, "rrrrrrl");
    grid_add(&grid, "%s", measure);
    grid_add(&grid, "%s", amount_heading(screen));
    grid_add_words(&grid, "kernel|off-CPU|calls |per call");
    if (screen->key == SORT_CALLS || screen->report->summary->signals == 0)
        grid_add(&grid, "Most calls");
    else
        grid_add(&grid, "Most %s %s", measure, amount_heading(screen));
    bool marked = false;
    for (uint32_t i = 0; i < rows; i++) {
        const uint32_t function = screen->candidates.items[i].index;
        const struct function_total *total = total_of(screen, function);
        const double amount = by_total ? total->total : total->self;
        add_share(&grid, screen, amount);
        add_amount(&grid, screen, amount);
        const double kernel = by_total ? total->total_kernel : total->self_kernel;
        add_share(&grid, screen, shows_kernel(screen) ? kernel : 0);
        add_share(&grid, screen, by_total ? total->total_waiting : total->self_waiting);
        marked |= add_calls(&grid, screen, function, amount);
        grid_add(&grid, "%s", screen->names.names[function]);
    }
    finish_table(screen, &grid, marked, out);
}

void screen_write_ranking(struct screen *screen, uint32_t rows, FILE *out)
{
    VECTOR_EACH (row, screen->candidates)
        row->name =
            screen->names.names[by_line(screen) ? screen->lines.rows.items[row->index].function
                                                : row->index];
    rows = rows_arrange(&screen->candidates, screen->key, rows);
    if (rows == 0)
        return;
    (by_line(screen) ? write_lines : write_functions)(screen, rows, out);
}

/* Which of overview.own to show. By total time alone, a chain of callers could fill the table, so
 * half of the rows go to the functions with the most direct time. */
static bool *choose_own(const struct screen *screen, uint32_t rows)
{
    const struct overview *overview = &screen->overview;
    sortable_rows by_direct = {0};
    for (uint32_t i = 0; i < overview->own.count; i++) {
        const double direct = overview->direct[overview->own.items[i].function];
        if (is_worth_a_row(screen, direct))
            VECTOR_PUSH(by_direct, {.self = direct, .name = "", .index = i});
    }
    bool *chosen = NEW_ARRAY(bool, overview->own.count);
    uint32_t taken = rows_arrange(&by_direct, SORT_SELF, rows - rows / 2);
    for (uint32_t i = 0; i < taken; i++)
        chosen[by_direct.items[i].index] = true;
    VECTOR_FREE(by_direct);
    for (uint32_t i = 0; i < overview->own.count && taken < rows; i++) {
        if (!chosen[i] && (i == 0 || is_worth_a_row(screen, overview->own.items[i].amount))) {
            chosen[i] = true;
            taken++;
        }
    }
    return chosen;
}

void screen_write_own(struct screen *screen, uint32_t rows, FILE *out)
{
    const struct overview *overview = &screen->overview;
    if (overview->own.count == 0)
        return;
    struct grid grid = start_table(screen, "rrrrrl");
    grid_add_words(&grid, "total|direct|off-CPU|calls |per call");
    grid_add(&grid, "Own functions (direct = self + library calls)");
    bool *chosen = choose_own(screen, rows);
    bool marked = false;
    for (uint32_t i = 0; i < overview->own.count; i++) {
        if (!chosen[i])
            continue;
        const uint32_t function = overview->own.items[i].function;
        const struct function_total *total = total_of(screen, function);
        add_share(&grid, screen, total->total);
        add_share(&grid, screen, overview->direct[function]);
        add_share(&grid, screen, total->total_waiting);
        marked |= add_calls(&grid, screen, function, total->total);
        grid_add(&grid, "%s", screen->names.names[function]);
    }
    finish_table(screen, &grid, marked, out);
    free(chosen);
}

/* Which steps of a long path to show: both ends, then the own functions, then the others, in each
 * case from the inside out. */
static bool *choose_steps(const struct overview *overview, uint32_t rows)
{
    const uint32_t count = overview->path.count;
    bool *shown = NEW_ARRAY(bool, count);
    shown[0] = shown[count - 1] = true;
    uint32_t left = rows > 2 ? rows - 2 : 0;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = count; i-- > 0 && left > 0;) {
            const bool own = overview->authorship[overview->path.items[i].function] == CODE_OWN;
            if (!shown[i] && (own || pass > 0)) {
                shown[i] = true;
                left--;
            }
        }
    }
    return shown;
}

void screen_write_path(const struct screen *screen, uint32_t rows, FILE *out)
{
    const overview_rows *path = &screen->overview.path;
    if (path->count < 2)
        return;
    bool *shown = choose_steps(&screen->overview, rows);
    struct grid grid = start_table(screen, "rl");
    grid_add_words(&grid, "total|Hottest path");
    for (uint32_t i = 0, skipped = 0; i < path->count; skipped = shown[i++] ? 0 : skipped + 1) {
        if (!shown[i])
            continue;
        const char *name = screen->names.names[path->items[i].function];
        add_share(&grid, screen, path->items[i].amount);
        if (skipped > 0)
            grid_add(&grid, "> (%" PRIu32 " more) > %s", skipped, name);
        else
            grid_add(&grid, "%s%s", i > 0 ? "> " : "", name);
    }
    grid_finish(&grid, out);
    fputc('\n', out);
    free(shown);
}
