/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes the page's data: the options, the calls, and the other files' parts. */
#include "views/html/document.h"

#include "compare/comparison.h"

static const char *page_title(const struct profile *profile)
{
    VECTOR_EACH (process, profile->processes)
        if (process->command[0] != '\0')
            return process->command;
    VECTOR_EACH (module, profile->code->modules)
        if (module->executable)
            return module->name;
    return "profile";
}

static void write_basics(struct json *json, const struct report *report)
{
    json_text(json, "title", page_title(report->profile));
    json_text(json, "clock", clock_name(report->profile->clock));
    json_text(json, "unit", profile_unit(report->profile));
    json_bool(json, "sampled", report->summary->signals > 0);
    json_count(json, "owners", report->profile->owners.count);
}

static void write_base(struct json *json, const struct comparison *comparison)
{
    if (comparison == NULL) {
        json_null(json, "base");
        return;
    }
    json_open(json, "base", '{');
    json_text(json, "name", comparison->base_name);
    json_number(json, "amount", comparison->base_summary->amount);
    json_close(json, '}');
}

static void write_options(struct json *json, const struct view_options *options)
{
    json_open(json, "options", '{');
    json_bool(json, "byCalls", options->by == BY_CALLS);
    json_bool(json, "inverted", options->invert);
    json_bool(json, "sources", !options->no_source);
    json_count(json, "top", options->top);
    json_close(json, '}');
}

static void write_module(struct json *json, const struct module *module)
{
    json_open(json, NULL, '{');
    json_text(json, "name", module->name);
    json_bool(json, "executable", module->executable);
    json_close(json, '}');
}

static void write_places(struct json *json, const struct profile *profile,
                         const struct page_places *places)
{
    const struct location *locations = profile->code->locations.items;
    json_open(json, "places", '{');
    PAGE_WRITE_COLUMN(json, "func", example, places->examples,
                      page_write_index(json, NULL, locations[*example].function));
    PAGE_WRITE_COLUMN(json, "source", example, places->examples,
                      page_write_index(json, NULL, locations[*example].source));
    PAGE_WRITE_COLUMN(json, "line", example, places->examples,
                      json_count(json, NULL, locations[*example].line));
    json_close(json, '}');
}

static void write_calls(struct json *json, const struct profile *profile,
                        const struct page_places *places)
{
    json_open(json, "calls", '{');
    PAGE_WRITE_COLUMN(
        json, "place", call, profile->calls,
        page_write_index(json, NULL, call->site == NONE ? NONE : places->of_location[call->site]));
    PAGE_WRITE_COLUMN(json, "callee", call, profile->calls, json_count(json, NULL, call->callee));
    PAGE_WRITE_COLUMN(json, "owner", call, profile->calls, json_count(json, NULL, call->owner));
    PAGE_WRITE_COLUMN(json, "count", call, profile->calls,
                      page_write_count(json, NULL, call->count, !call->uncounted));
    json_close(json, '}');
}

/* The pairs of caller and callee whose count, if they have one, is only a part. */
static void write_partial_arcs(struct json *json, const struct summary *summary)
{
    json_open(json, "partialArcs", '[');
    VECTOR_EACH (arc, summary->arcs) {
        if (arc->counted || arc->calls == 0 || !summary->functions[arc->callee].misses_callers)
            continue;
        json_open(json, NULL, '[');
        page_write_index(json, NULL, arc->caller);
        page_write_index(json, NULL, arc->callee);
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void write_arc(struct json *json, const struct arc *arc)
{
    json_open(json, NULL, '{');
    page_write_index(json, "caller", arc->caller);
    page_write_index(json, "callee", arc->callee);
    json_number(json, "total", arc->total);
    json_close(json, '}');
}

/* The page's script computes callers' time from stacks, for any choice of threads. It cannot
 * estimate that time from counts, so estimates are written here. */
static void write_estimate(struct json *json, const struct report *report)
{
    if (!report->profile->estimated) {
        json_null(json, "estimate");
        return;
    }
    json_open(json, "estimate", '{');
    json_open(json, "totals", '[');
    for (uint32_t i = 0; i < report->profile->code->functions.count; i++)
        json_number(json, NULL, report->summary->functions[i].total);
    json_close(json, ']');
    PAGE_WRITE_COLUMN(json, "arcs", arc, report->summary->arcs, write_arc(json, arc));
    json_close(json, '}');
}

void page_write_document(const struct report *report, FILE *out)
{
    const struct profile *profile = report->profile;
    struct json json = {.out = out, .line_depth = 2, .compact = true};
    struct page_places places;
    page_places_create(&places, profile);

    json_open(&json, NULL, '{');
    write_basics(&json, report);
    page_write_scopes(&json, report);
    write_base(&json, report->comparison);
    write_options(&json, report->options);
    PAGE_WRITE_COLUMN(&json, "modules", module, profile->code->modules,
                      write_module(&json, module));
    page_write_functions(&json, report);
    page_write_sources(&json, report);
    write_places(&json, profile, &places);
    page_write_stacks(&json, profile, &places);
    write_calls(&json, profile, &places);
    write_partial_arcs(&json, report->summary);
    write_estimate(&json, report);
    json_close(&json, '}');
    page_places_free(&places);
}
