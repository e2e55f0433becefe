/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The whole summary as JSON. docs/report.md describes the fields. */
#include "support/json.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "model/amount.h"
#include "model/lines.h"
#include "support/memory.h"
#include "views/compare/views.h"
#include "views/header.h"
#include "views/parts.h"
#include "views/timed/views.h"

enum { JSON_VERSION = 1 };

struct document {
    struct json json;
    const struct report *report;
    uint32_t *ids; /* parallel to profile.functions; NONE for one that is not listed */
};

static void write_id(struct json *json, const char *key, uint64_t id)
{
    char text[2 * sizeof id + 1];
    snprintf(text, sizeof text, "%016" PRIx64, id);
    json_text(json, key, text);
}

static void write_kernel(struct json *json, const char *key, double amount, bool known)
{
    if (known)
        json_number(json, key, amount);
    else
        json_text(json, key, NULL);
}

static void write_totals(struct json *json, const struct report *report)
{
    const struct profile *profile = report->profile;
    json_count(json, "version", JSON_VERSION);
    json_text(json, "clock", clock_name(profile->clock));
    json_text(json, "unit", profile_unit(profile));
    json_text(json, "attribution", profile->estimated ? "estimated" : "measured");
    json_number(json, "seconds", report->summary->amount);
    if (profile->clock == FORMAT_CLOCK_WALL)
        json_number(json, "waiting", report->summary->waiting);
    write_kernel(json, "kernel", report->summary->kernel, profile_knows_kernel(profile));
    json_count(json, "samples", report->summary->signals);
    json_number(json, "period", profile->period);
    if (profile->window > 0)
        json_number(json, "window", profile->window);
    json_open(json, "lost", '{');
    json_count(json, "calls", profile->lost.calls);
    json_count(json, "samples", profile->lost.samples);
    json_count(json, "truncated_stacks", profile->lost.truncated_stacks);
    json_count(json, "unsampled_threads", profile->lost.unsampled_threads);
    json_close(json, '}');
}

static void write_header(struct json *json, const struct report *report)
{
    struct header header;
    header_compose(&header, report);
    json_open(json, "header", '[');
    VECTOR_EACH (line, header.lines)
        json_text(json, NULL, line->text);
    json_close(json, ']');
    header_free(&header);
}

static void write_processes(struct json *json, const struct profile *profile)
{
    static const char *const endings[] = {[ENDED_EXIT] = "exit",
                                          [ENDED_EXEC] = "exec",
                                          [ENDED_RUNNING] = "running",
                                          [ENDED_ABRUPTLY] = "abruptly"};
    json_open(json, "processes", '[');
    VECTOR_EACH (process, profile->processes) {
        json_open(json, NULL, '{');
        json_integer(json, "pid", process->pid);
        json_text(json, "ended", endings[process->ended]);
        if (process->ended == ENDED_EXIT)
            json_integer(json, "status", process->exit_status);
        json_text(json, "command", process->command);
        json_text(json, "executable", profile_module_name(profile, process->executable));
        json_text(json, "host", process->host);
        if (process->rank != FORMAT_NO_RANK)
            json_integer(json, "rank", process->rank);
        write_id(json, "run", process->run_id);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_modules(struct json *json, const struct profile *profile)
{
    json_open(json, "modules", '[');
    VECTOR_EACH (module, profile->code->modules) {
        json_open(json, NULL, '{');
        json_text(json, "name", module->name);
        json_text(json, "path", module->path);
        json_text(json, "build_id", module->build_id);
        json_bool(json, "stripped", module->stripped);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_function(struct document *document, uint32_t index)
{
    struct json *json = &document->json;
    const struct profile *profile = document->report->profile;
    const struct function *function = &profile->code->functions.items[index];
    const struct function_total *total = &document->report->summary->functions[index];
    json_open(json, NULL, '{');
    json_count(json, "id", document->ids[index]);
    json_text(json, "name", function->name);
    json_text(json, "module", profile_module_name(profile, function->module));
    json_number(json, "self", total->self);
    json_number(json, "total", total->total);
    json_count_or_null(json, "calls", total->calls, HAS_CALLS(total));
    json_bool(json, "calls_partial", total->partial);
    json_count(json, "samples", total->self_signals);
    if (profile->clock == FORMAT_CLOCK_WALL) {
        json_number(json, "self_waiting", total->self_waiting);
        json_number(json, "total_waiting", total->total_waiting);
    }
    json_text(json, "source_name", function_source_name(function));
    const bool knows_kernel =
        profile_knows_kernel(profile) && strcmp(function->name, NAME_UNSAMPLED) != 0;
    write_kernel(json, "self_kernel", total->self_kernel, knows_kernel);
    write_kernel(json, "total_kernel", total->total_kernel, knows_kernel);
    json_text(json, "symbol", function->symbol);
    json_text(json, "file", profile_function_file(profile, index));
    json_count_or_null(json, "line", function->line, function->line != 0);
    json_bool(json, "also_inlined", function->flags & FUNCTION_ALSO_INLINED);
    if (function->flags & FUNCTION_INLINE_ROW)
        json_bool(json, "inlined", true);
    if (total->cycle != 0)
        json_count(json, "cycle", total->cycle);
    json_close(json, '}');
}

struct listed {
    double weight;
    uint64_t calls;
    uint32_t function;
};

typedef VECTOR(struct listed) listed_functions;

static listed_functions list_functions(const struct report *report)
{
    const struct profile *profile = report->profile;
    /* In a window, a call may end that neither began there nor was sampled. */
    bool *timed = NEW_ARRAY(bool, profile->code->functions.count);
    VECTOR_EACH (timing, profile->timings) {
        timed[timing->callee] = true;
        if (timing->caller != NONE)
            timed[timing->caller] = true;
    }
    listed_functions list = {0};
    for (uint32_t i = 0; i < profile->code->functions.count; i++) {
        const struct function_total *total = &report->summary->functions[i];
        const double weight = report->options->by == BY_CALLS ? 0 : total->self;
        if (total->present || timed[i] || report->options->gprof.unused)
            VECTOR_PUSH(list, {weight, KNOWN_CALLS(total), i});
    }
    free(timed);
    return list;
}

static int compare_listed(const void *left, const void *right)
{
    const struct listed *a = left, *b = right;
    int order = compare_amounts(b->weight, a->weight);
    if (order == 0)
        order = COMPARE(b->calls, a->calls);
    return order != 0 ? order : COMPARE(a->function, b->function);
}

static void write_functions(struct document *document)
{
    const uint32_t top = document->report->options->top;
    listed_functions list = list_functions(document->report);
    if (top != 0) {
        VECTOR_SORT(list, compare_listed);
        json_count(&document->json, "functions_left_out", list.count - MIN(list.count, top));
        list.count = MIN(list.count, top);
    }
    free(document->ids);
    document->ids = new_indexes(document->report->profile->code->functions.count);
    json_open(&document->json, "functions", '[');
    for (uint32_t i = 0; i < list.count; i++) {
        document->ids[list.items[i].function] = i;
        write_function(document, list.items[i].function);
    }
    json_close(&document->json, ']');
    VECTOR_FREE(list);
}

static void write_arcs(struct document *document)
{
    struct json *json = &document->json;
    json_open(json, "arcs", '[');
    VECTOR_EACH (arc, document->report->summary->arcs) {
        if (document->ids[arc->callee] == NONE ||
            (arc->caller != NONE && document->ids[arc->caller] == NONE))
            continue;
        json_open(json, NULL, '{');
        json_index(json, "caller", renumbered(document->ids, arc->caller));
        json_count(json, "callee", document->ids[arc->callee]);
        json_count_or_null(json, "calls", arc->calls, HAS_CALLS(arc));
        json_bool(json, "calls_partial", arc->partial);
        if (HAS_CALLS(arc) && arc->untraced > 0)
            json_count(json, "calls_untraced", arc->untraced);
        json_number(json, "seconds", arc->total);
        json_number(json, "self", arc->self);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_lines(struct document *document)
{
    struct json *json = &document->json;
    const struct profile *profile = document->report->profile;
    struct lines lines;
    lines_find(&lines, profile);
    lines_measure(&lines, profile);
    json_open(json, "lines", '[');
    VECTOR_EACH (row, lines.rows) {
        if (row->self == 0 || document->ids[row->function] == NONE)
            continue;
        json_open(json, NULL, '{');
        json_count(json, "function", document->ids[row->function]);
        json_text(json, "file",
                  row->source == NONE ? NULL : profile->code->sources.items[row->source].path);
        json_count_or_null(json, "line", row->line, row->line != 0);
        json_number(json, "self", row->self);
        json_close(json, '}');
    }
    json_close(json, ']');
    lines_free(&lines);
}

static void write_groups(struct json *json, const struct report *report)
{
    struct rollup rollup;
    rollup_compute(&rollup, report->profile, report->summary, report->options->group);
    json_open(json, "groups", '[');
    VECTOR_EACH (row, rollup.rows) {
        json_open(json, NULL, '{');
        json_text(json, "name", row->name);
        json_number(json, "self", row->self);
        if (rollup.has_totals)
            json_number(json, "total", row->total);
        json_count_or_null(json, "calls", row->calls, HAS_CALLS(row));
        json_bool(json, "calls_partial", row->partial);
        json_close(json, '}');
    }
    json_close(json, ']');
    rollup_free(&rollup);
}

static void write_measurements(struct document *document)
{
    write_functions(document);
    write_arcs(document);
    if (document->report->profile->timings.count > 0)
        timed_write_json(&document->json, document->report->profile, document->ids);
    if (document->report->options->gprof.lines)
        write_lines(document);
    if (document->report->options->group != ROLLUP_NONE)
        write_groups(&document->json, document->report);
}

/* A part's ids are its own. */
static bool write_part(const struct report *report, void *context)
{
    struct document *document = context;
    struct json *json = &document->json;
    const struct owner *owner = &report->part->owner;
    document->report = report;
    json_open(json, NULL, '{');
    json_text(json, "name", report->part->title);
    if (owner->process != NONE)
        json_integer(json, "pid", report->profile->processes.items[owner->process].pid);
    if (owner->thread != NONE) {
        json_integer(json, "tid", report->profile->threads.items[owner->thread].tid);
        json_text(json, "thread", report->profile->threads.items[owner->thread].name);
    }
    if (owner->phase != NULL)
        json_text(json, "phase", owner->phase);
    json_number(json, "seconds", report->summary->amount);
    json_count(json, "samples", report->summary->signals);
    write_measurements(document);
    json_close(json, '}');
    return true;
}

static void write_parts(struct document *document, const struct report *whole)
{
    json_open(&document->json, "parts", '[');
    document->json.line_depth += 2;
    if (whole->parts->list.count > 0)
        report_each_part(whole, write_part, document);
    json_close(&document->json, ']');
}

static void json_needs(const struct view_options *options, struct read_options *read)
{
    read->inlined_marks = true;
    read->lines |= options->gprof.lines;
    rollup_needs(options->group, read);
}

static bool json_write(const struct report *report, FILE *out, struct error *error)
{
    (void)error;
    struct document document = {
        .json = {.out = out, .line_depth = 2},
        .report = report,

    };
    json_open(&document.json, NULL, '{');
    write_totals(&document.json, report);
    write_header(&document.json, report);
    write_processes(&document.json, report->profile);
    write_modules(&document.json, report->profile);
    write_measurements(&document);
    compare_write_json(&document.json, report, document.ids);
    if (report->parts != NULL)
        write_parts(&document, report);
    json_close(&document.json, '}');
    free(document.ids);
    return true;
}

const struct view view_json = {
    .name = "json",
    .extension = ".json",
    .help = "functions, arcs and processes, for scripts",
    .parts = PARTS_OWN_WAY,
    .needs = json_needs,
    .write = json_write,
};
