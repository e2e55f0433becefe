/* SPDX-License-Identifier: GPL-3.0-or-later */
/* --ranks as text: the slowest rank, a row for each rank, and each function's spread over them. */
#include "compare/ranks.h"

#include <inttypes.h>

#include "model/amount.h"
#include "support/text.h"
#include "views/amount.h"
#include "views/compare/views.h"
#include "views/grid.h"
#include "views/header.h"

enum { NUMBER_COLUMNS_WIDTH = 90 };

static void write_evidence(const struct profile *profile, const struct ranks *ranks, FILE *out)
{
    if (ranks->members.count < 2 || !profile_is_time(profile))
        return;
    const bool on_cpu = profile->clock == FORMAT_CLOCK_CPU;
    if (ranks->others_waited <= 0) {
        fputs("\nNo rank was clearly waited for, so that is only the one with the busiest thread.",
              out);
        if (on_cpu)
            fputs("\nRanks that sleep while they wait show only with ARCPROF_CLOCK=wall.", out);
        return;
    }
    fprintf(out, "\nThe others were in MPI for %.*f seconds longer, on average.",
            amount_decimals(profile), amount_rounded(ranks->others_waited));
    if (!ranks->slowest_was_idle)
        return;
    fputs("\nIt did not compute the most, so it may have been blocked or had no core.\n", out);
    if (on_cpu)
        fputs("Record with ARCPROF_CLOCK=wall to see where.", out);
    else
        fprintf(out, "--only-ranks=%" PRId32 " shows where.",
                ranks->members.items[ranks->slowest].number);
}

static void write_slowest(const struct profile *profile, const struct ranks *ranks, FILE *out)
{
    fprintf(out, "%" PRIu32 " rank%s.", ranks->members.count, text_plural(ranks->members.count));
    if (ranks->slowest != NONE) {
        const struct rank *slowest = &ranks->members.items[ranks->slowest];
        const int decimals = amount_decimals(profile);
        fprintf(out, " The slowest is rank %" PRId32 ", on ", slowest->number);
        text_write_terminal(out, slowest->host);
        fprintf(out, ": %.*f %s outside MPI", decimals, amount_rounded(slowest->outside_mpi),
                profile_unit(profile));
        if (slowest->outside_mpi > ranks->mean_outside_mpi)
            fprintf(out, ", %.2f times the mean of %.*f",
                    slowest->outside_mpi / ranks->mean_outside_mpi, decimals,
                    amount_rounded(ranks->mean_outside_mpi));
        fputc('.', out);
        write_evidence(profile, ranks, out);
    }
    if (ranks->other_processes > 0)
        fprintf(out, "\nProcesses that are no rank, and are left out: %" PRIu32 ".",
                ranks->other_processes);
    fputs("\n\n", out);
}

static void write_members(const struct profile *profile, const struct ranks *ranks, FILE *out)
{
    struct grid grid = {.alignment = "rRrrRrL"};
    grid_add_words(&grid, "||outside|in||busiest|");
    grid_add_words(&grid, "rank|all|MPI|MPI|threads|thread|host");
    VECTOR_EACH (member, ranks->members) {
        grid_add(&grid, "%" PRId32, member->number);
        grid_add_amount(&grid, profile, member->amount);
        grid_add_amount(&grid, profile, member->outside_mpi);
        grid_add_amount(&grid, profile, member->in_calls);
        grid_add_count(&grid, member->threads, true);
        grid_add_amount(&grid, profile, member->busiest);
        grid_add(&grid, "%s%s", member->host,
                 member - ranks->members.items == ranks->slowest ? " (slowest)" : "");
    }
    grid_finish(&grid, out);
    fputc('\n', out);
}

static void add_time(struct grid *grid, const struct profile *profile, const struct ranks *ranks,
                     const struct time_spread *time)
{
    grid_add_amount(grid, profile, time->min);
    grid_add_amount(grid, profile, time->sum / ranks->members.count);
    grid_add_amount(grid, profile, time->max);
    if (time->largest != NONE)
        grid_add(grid, "%" PRId32, ranks->members.items[time->largest].number);
    else
        grid_add_words(grid, "");
}

static void add_calls(struct grid *grid, const struct ranks *ranks,
                      const struct function_spread *spread)
{
    grid_add_count(grid, spread->min_calls, true);
    grid_add(grid, "%.1Lf", (long double)spread->sum_of_calls / ranks->members.count);
    grid_add_count(grid, spread->max_calls, true);
}

static void write_table(const struct report *report, const struct ranks *ranks, FILE *out)
{
    const uint32_t top = report->options->top;
    struct display_names names;
    bool *recursive = report_recursive_counts(report);
    compare_names_create(&names, report, report->profile, NUMBER_COLUMNS_WIDTH);
    struct grid grid = {.alignment = "rrrrRrrrRrrl", .width = report->terminal_width};
    grid_add_words(&grid, "self|self|self|slowest|total|total|total|slowest|calls|calls|calls|");
    grid_add_words(&grid, "min|mean|max|rank|min|mean|max|rank|min|mean|max|name");
    for (uint32_t i = 0; i < grid_rows_kept(ranks->functions.count, top); i++) {
        const struct ranked_function *row = &ranks->functions.items[i];
        add_time(&grid, report->profile, ranks, &row->spread.self);
        add_time(&grid, report->profile, ranks, &row->spread.total);
        if (HAS_CALLS(&report->summary->functions[row->function]))
            add_calls(&grid, ranks, &row->spread);
        else
            grid_add_words(&grid, "||");
        for (uint32_t back = 0; report->summary->functions[row->function].partial && back < 3;
             back++)
            grid_mark_partial(&grid, back);
        if (recursive != NULL && recursive[row->function])
            grid_mark_recursive(&grid, 0);
        grid_add(&grid, "%s", names.names[row->function]);
    }
    grid_finish(&grid, out);
    grid_write_omitted(out, ranks->functions.count, top);
    free(recursive);
    display_names_free(&names);
}

static bool ranks_write(const struct report *report, FILE *out, struct error *error)
{
    (void)error;
    struct ranks ranks;
    ranks_compute(&ranks, report->profile);
    header_write(report, out);
    write_slowest(report->profile, &ranks, out);
    write_members(report->profile, &ranks, out);
    write_table(report, &ranks, out);
    ranks_free(&ranks);
    return true;
}

const struct view view_ranks = {.name = "ranks", .paged = true, .write = ranks_write};
