/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Time mode's tables, as text and as JSON. */
#include <inttypes.h>

#include "model/timed/call_times.h"
#include "support/memory.h"
#include "views/amount.h"
#include "views/timed/views.h"

static const char explanation[] =
    "\n"
    " calls      The calls that have ended, recursive ones included.\n"
    " total      From entry to exit, waiting included, less the cost of the hooks.\n"
    "            A recursive call is counted once.\n"
    " self       The total, less the time in instrumented callees.\n"
    " min, max   The shortest and the longest call, with its callees.\n"
    " median     Half the calls took at most this long; p99 is the same for 99%.\n"
    "            Both come from a histogram, and are within 9%.\n";

static void write_row(const struct listing *listing, const struct call_time *row, bool is_arc)
{
    const double times[] = {row->total, row->self, row->min, row->median, row->p99, row->max};
    fprintf(listing->out, "%10" PRIu64, row->calls);
    for (size_t i = 0; i < LENGTH_OF(times); i++)
        fprintf(listing->out, " %8s", amount_duration(times[i]).text);
    fputs("  ", listing->out);
    if (is_arc)
        fprintf(listing->out, "%s -> ",
                row->caller == NONE ? NAME_SPONTANEOUS : listing->labels[row->caller]);
    fprintf(listing->out, "%s\n", listing->labels[row->callee]);
}

static void write_table(const struct listing *listing, const call_time_list *rows, bool of_arcs)
{
    fprintf(listing->out,
            "Elapsed time of calls, by %s:\n\n"
            "     calls    total     self      min   median      p99      max  %s\n",
            of_arcs ? "arc" : "function", of_arcs ? "caller -> callee" : "name");
    uint32_t count = 0;
    VECTOR_EACH (row, *rows)
        if (listing->selection->in_flat[row->callee] && count++ < listing->top)
            write_row(listing, row, of_arcs);
    listing_write_omitted(listing, count, "row");
}

void timed_write_tables(struct listing *listing)
{
    struct call_times times;
    call_times_compute(&times, listing->profile);
    listing_start_section(listing);
    write_table(listing, &times.functions, false);
    fputc('\n', listing->out);
    write_table(listing, &times.arcs, true);
    if (!listing->options->brief)
        fputs(explanation, listing->out);
    call_times_free(&times);
}

void timed_write_durations(struct json *json, const struct call_time *row)
{
    json_number(json, "total", row->total);
    json_number(json, "self", row->self);
    json_number(json, "min", row->min);
    json_number(json, "median", row->median);
    json_number(json, "p99", row->p99);
    json_number(json, "max", row->max);
}

static void write_json_rows(struct json *json, const call_time_list *rows, bool of_arcs,
                            const uint32_t *ids)
{
    json_open(json, of_arcs ? "arcs" : "functions", '[');
    VECTOR_EACH (row, *rows) {
        if (ids[row->callee] == NONE || (row->caller != NONE && ids[row->caller] == NONE))
            continue;
        json_open(json, NULL, '{');
        if (of_arcs)
            json_index(json, "caller", renumbered(ids, row->caller));
        json_count(json, of_arcs ? "callee" : "function", ids[row->callee]);
        json_count(json, "calls", row->calls);
        timed_write_durations(json, row);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void timed_write_json(struct json *json, const struct profile *profile, const uint32_t *ids)
{
    struct call_times times;
    call_times_compute(&times, profile);
    json_open(json, "timings", '{');
    json->line_depth++;
    write_json_rows(json, &times.functions, false, ids);
    write_json_rows(json, &times.arcs, true, ids);
    json->line_depth--;
    json_close(json, '}');
    call_times_free(&times);
}
