/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The callgrind format, for KCachegrind, callgrind_annotate and gprof2dot. */
#include <inttypes.h>
#include <string.h>

#include "model/amount.h"
#include "model/site_costs.h"
#include "support/memory.h"
#include "support/text.h"
#include "views/amount.h"
#include "views/export_names.h"
#include "views/header.h"
#include "views/parts.h"

#define UNKNOWN_NAME "???"

enum name_space { MODULES, SOURCES, FUNCTIONS };

struct writer {
    FILE *out;
    const struct profile *profile;
    const char *part_title; /* or NULL */
    uint32_t part;
    bool has_partial; /* the file has the event Partial */
    struct display_names names;
    struct map ids; /* a name is spelt out once, and after that goes by its number */
};

struct position {
    uint64_t address;
    uint32_t source, line;
};

struct row {
    uint32_t function; /* NONE for an unknown caller */
    struct position position;
    struct site_cost cost;
    uint64_t true_calls; /* those that were counted: of the arc, or else of the function itself */
    bool partial;        /* the function that they call is partly counted */
};

typedef VECTOR(struct row) row_list;

/* Writes "KEY=(ID)", and returns whether the name has to follow. */
static bool write_id(struct writer *writer, const char *key, enum name_space space, uint64_t item)
{
    uint32_t *id = map_entry(&writer->ids, space, item);
    const bool is_new = *id == NONE;
    if (is_new)
        *id = (uint32_t)writer->ids.count;
    fprintf(writer->out, "%s=(%u)%s", key, *id, is_new ? " " : "\n");
    return is_new;
}

static void write_module(struct writer *writer, const char *key, uint32_t module)
{
    if (write_id(writer, key, MODULES, module))
        text_write_line(writer->out, module == NONE
                                         ? UNKNOWN_NAME
                                         : writer->profile->code->modules.items[module].path);
}

static void write_source(struct writer *writer, const char *key, uint32_t source)
{
    if (write_id(writer, key, SOURCES, source))
        text_write_line(writer->out, source == NONE
                                         ? UNKNOWN_NAME
                                         : writer->profile->code->sources.items[source].path);
}

/* A part's functions bear its title, as callgrind itself marks a function's contexts. */
static void write_function(struct writer *writer, const char *key, uint32_t function)
{
    if (!write_id(writer, key, FUNCTIONS, PAIR(writer->part, function)))
        return;
    fputs(function == NONE ? NAME_SPONTANEOUS : writer->names.names[function], writer->out);
    if (writer->part_title != NULL)
        fputc('\'', writer->out);
    text_write_line(writer->out, writer->part_title != NULL ? writer->part_title : "");
}

static const struct function *function_or_nobody(const struct profile *profile, uint32_t index)
{
    static const struct function nobody = {.module = NONE, .source = NONE};
    return index == NONE ? &nobody : &profile->code->functions.items[index];
}

static uint64_t instruction_address(const struct profile *profile, const struct function *function,
                                    uint64_t address)
{
    return function->module == NONE || profile->code->modules.items[function->module].mixed_builds
               ? 0
               : address;
}

/* Code inlined from another file goes to the line that called it: readers would otherwise show the
 * function once for each file, each with a part of its time. */
static struct position position_of(const struct profile *profile, uint32_t index)
{
    if (index == NONE)
        return (struct position){.source = NONE};
    const struct location *location = &profile->code->locations.items[index];
    const struct function *function = &profile->code->functions.items[location->function];
    struct position position = {instruction_address(profile, function, location->address),
                                location->source, location->line};
    for (uint32_t body = location->inlined; body != NONE && position.source != function->source;
         body = profile->code->inlined_bodies.items[body].outer) {
        position.source = profile->code->inlined_bodies.items[body].call_source;
        position.line = profile->code->inlined_bodies.items[body].call_line;
    }
    if (position.source == NONE || function->source == NONE)
        return (struct position){position.address, function->source, 0};
    return position;
}

/* In this format every call has a count, so a call site that only samples saw would have to claim a
 * count of 1. If the same arc was counted at another site, the time is moved there instead, and the
 * counts stay true. */
static void merge_into_counted_sites(row_list *rows)
{
    struct map counted = {0};
    VECTOR_EACH (row, *rows)
        if (row->cost.calls > 0)
            *map_entry(&counted, row->function, row->cost.callee) = (uint32_t)(row - rows->items);
    VECTOR_EACH (row, *rows) {
        const uint32_t other = map_find(&counted, row->function, row->cost.callee);
        if (row->cost.calls == 0 && other != NONE) {
            rows->items[other].cost.amount += row->cost.amount;
            row->cost = (struct site_cost){.callee = NONE};
        }
    }
    /* Such a call is one of those from an unknown caller, if there are any. */
    VECTOR_EACH (row, *rows) {
        if (row->cost.callee == NONE || row->cost.calls > 0 || row->function == NONE)
            continue;
        row->cost.calls = 1;
        const uint32_t unknown = map_find(&counted, NONE, row->cost.callee);
        if (unknown != NONE && rows->items[unknown].cost.calls > 0)
            rows->items[unknown].cost.calls--;
    }
    map_free(&counted);
}

/* Readers compute a function's total from its calls, if it has any. They would miss the time in
 * which it was the outermost frame of a stack, so that time is given a caller too. A function that
 * nothing calls needs none. */
static void settle_roots(row_list *rows, const struct profile *profile)
{
    bool *called = NEW_ARRAY(bool, profile->code->functions.count);
    VECTOR_EACH (row, *rows)
        if (row->cost.callee != NONE && row->cost.calls > 0)
            called[row->cost.callee] = true;
    VECTOR_EACH (row, *rows) {
        if (row->cost.callee == NONE || row->cost.calls > 0)
            continue;
        if ((called[row->cost.callee] && row->cost.amount > 0) || row->true_calls > 0)
            row->cost.calls = 1;
        else
            row->cost = (struct site_cost){.callee = NONE};
    }
    free(called);
}

/* A function's count is a cost of its first line. */
static void add_own_counts(row_list *rows, const struct report *report)
{
    const struct profile *profile = report->profile;
    for (uint32_t i = 0; i < profile->code->functions.count; i++) {
        const struct function *function = &profile->code->functions.items[i];
        const struct function_total *total = &report->summary->functions[i];
        const struct position entry = {instruction_address(profile, function, function->address),
                                       function->source, function->line};
        if (KNOWN_CALLS(total) > 0)
            VECTOR_PUSH(
                *rows,
                {i, entry, {.location = NONE, .callee = NONE}, total->calls, total->partial});
    }
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    if (a->function != b->function || a->position.source != b->position.source)
        return COMPARE(PAIR(a->function, a->position.source),
                       PAIR(b->function, b->position.source));
    if (a->position.address != b->position.address)
        return COMPARE(a->position.address, b->position.address);
    return COMPARE(PAIR(a->cost.location, a->cost.callee), PAIR(b->cost.location, b->cost.callee));
}

static row_list collect_rows(const struct report *report)
{
    const struct profile *profile = report->profile;
    struct site_costs costs;
    row_list rows = {0};
    site_costs_compute(&costs, profile, report->summary);
    VECTOR_EACH (cost, costs.list)
        VECTOR_PUSH(rows,
                    {profile_location_function(profile, cost->location),
                     position_of(profile, cost->location), *cost, cost->calls,
                     cost->calls > 0 && report->summary->functions[cost->callee].misses_callers});
    site_costs_free(&costs);
    merge_into_counted_sites(&rows);
    settle_roots(&rows, profile);
    add_own_counts(&rows, report);
    VECTOR_SORT(rows, compare_rows);
    return rows;
}

static void write_call(struct writer *writer, const struct site_cost *cost)
{
    const struct function *callee = &writer->profile->code->functions.items[cost->callee];
    write_module(writer, "cob", callee->module);
    write_source(writer, "cfi", callee->source);
    write_function(writer, "cfn", cost->callee);
    fprintf(writer->out, "calls=%" PRIu64 " 0x%" PRIx64 " %u\n", cost->calls,
            instruction_address(writer->profile, callee, callee->address), callee->line);
}

static void write_row(struct writer *writer, const struct row *row, const struct row *previous)
{
    const struct function *function = function_or_nobody(writer->profile, row->function);
    const bool begins = previous == NULL || previous->function != row->function;
    if (begins) {
        fputc('\n', writer->out);
        write_module(writer, "ob", function->module);
        write_source(writer, "fl", function->source);
        write_function(writer, "fn", row->function);
    }
    if (row->position.source != (begins ? function->source : previous->position.source))
        write_source(writer, row->position.source == function->source ? "fe" : "fi",
                     row->position.source);
    if (row->cost.callee != NONE)
        write_call(writer, &row->cost);
    fprintf(writer->out, "0x%" PRIx64 " %u %" PRId64, row->position.address, row->position.line,
            amount_integer(writer->profile, row->cost.amount, NS_PER_SECOND));
    if (row->true_calls > 0)
        fprintf(writer->out, " %" PRIu64, row->true_calls);
    /* callgrind_annotate warns of an event that has no value in any source that it shows. */
    if (row->true_calls > 0 && writer->has_partial)
        fprintf(writer->out, " %" PRIu64, row->partial ? row->true_calls : 0);
    fputc('\n', writer->out);
}

static bool write_body(const struct report *report, void *context)
{
    struct writer *writer = context;
    writer->part_title = report->part != NULL ? report->part->title : NULL;
    row_list rows = collect_rows(report);
    const struct row *previous = NULL;
    VECTOR_EACH (row, rows) {
        if (row->cost.callee == NONE && row->cost.amount <= 0 && row->true_calls == 0)
            continue;
        write_row(writer, row, previous);
        previous = row;
    }
    VECTOR_FREE(rows);
    writer->part++;
    return true;
}

static void write_events(struct writer *writer, const struct report *report)
{
    FILE *out = writer->out;
    const struct profile *profile = report->profile;
    uint64_t calls = 0, partial = 0;
    bool any_partial = false;
    for (uint32_t i = 0; i < profile->code->functions.count; i++) {
        const struct function_total *total = &report->summary->functions[i];
        calls = count_sum(calls, KNOWN_CALLS(total));
        partial = count_sum(partial, total->partial ? total->calls : 0);
        any_partial |= total->misses_callers && total->calls > 0;
    }
    writer->has_partial = any_partial;
    const bool any_calls = profile->calls.count > 0;
    if (any_calls)
        fputs("desc: Note: The event Calls has the true counts, of each function and each call, "
              "and nothing where a count is unknown. It is not summed over callees.\n",
              out);
    if (any_partial)
        fputs("desc: Note: The event Partial repeats Calls for the functions that have uncounted "
              "callers too.\n",
              out);

    /* An event's short name has no dash. */
    char *event = string_copy(profile_is_time(profile) ? "ns" : profile_unit(profile));
    for (char *dash = event; (dash = strchr(dash, '-')) != NULL;)
        *dash = '_';
    fprintf(out, "positions: instr line\nevent: %s : %s%s\n", event, amount_title(profile),
            profile_is_time(profile) ? " in nanoseconds" : "");
    fputs(any_calls ? "event: Calls : Counted calls\n" : "", out);
    fputs(any_partial ? "event: Partial : Calls of partly counted functions\n" : "", out);
    fprintf(out, "events: %s%s%s\nsummary: %" PRId64, event, any_calls ? " Calls" : "",
            any_partial ? " Partial" : "",
            amount_integer(profile, report->summary->amount, NS_PER_SECOND));
    if (any_calls)
        fprintf(out, " %" PRIu64, calls);
    if (any_partial)
        fprintf(out, " %" PRIu64, partial);
    fputc('\n', out);
    free(event);
}

static void write_preamble(const struct report *report, FILE *out)
{
    const struct profile *profile = report->profile;
    fputs("# callgrind format\nversion: 1\ncreator: arcprof " PACKAGE_VERSION "\n", out);
    if (profile->processes.count > 0) {
        fprintf(out, "pid: %d\ncmd: ", profile->processes.items[0].pid);
        text_write_line(out, profile->processes.items[0].command);
    }
    struct header header;
    header_compose(&header, report);
    VECTOR_EACH (line, header.lines) {
        fputs("desc: Note: ", out);
        text_write_line(out, line->text);
    }
    header_free(&header);
    fputs("desc: Note: A call that was not counted shows a count of 1.\n", out);
}

static void callgrind_needs(const struct view_options *options, struct read_options *read)
{
    (void)options;
    read->inline_chains = true;
}

static bool callgrind_write(const struct report *report, FILE *out, struct error *error)
{
    (void)error;
    struct writer writer = {.out = out, .profile = report->profile};
    export_names_create(&writer.names, report->profile);
    write_preamble(report, out);
    write_events(&writer, report);
    report_each_part(report, write_body, &writer);
    if (report->summary->signals == 0)
        warning("this profile has no samples, so the export has no function's time");
    map_free(&writer.ids);
    display_names_free(&writer.names);
    return true;
}

const struct view view_callgrind = {
    .name = "callgrind",
    .extension = ".callgrind",
    .file_pattern = "callgrind.out*",
    .help = "time by line and instruction, with counts, for KCachegrind",
    .parts = PARTS_OWN_WAY,
    .needs = callgrind_needs,
    .write = callgrind_write,
};
