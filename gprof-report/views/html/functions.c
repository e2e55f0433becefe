/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes the page's functions, with their changes in a comparison. */
#include <string.h>

#include "compare/comparison.h"
#include "model/components.h"
#include "model/names/display_names.h"
#include "model/names/short_name.h"
#include "support/memory.h"
#include "views/html/document.h"

/* About what a cell of the table, or a wide box, has room for. */
enum { SHORT_NAME_WIDTH = 44 };

static void write_time_change(struct json *json, const char *key, const struct time_change *change)
{
    json_open(json, key, '{');
    json_number(json, "before", change->before);
    json_number(json, "after", change->after);
    json_bool(json, "significant", change->significant);
    json_close(json, '}');
}

static const char *change_status(const struct change *change)
{
    if (change->fate == FATE_VANISHED)
        return "vanished";
    return change->fate == FATE_NEW ? "new" : "";
}

static void write_change(struct json *json, const struct change *change)
{
    json_open(json, "change", '{');
    json_text(json, "status", change_status(change));
    write_time_change(json, "self", &change->self);
    write_time_change(json, "total", &change->total);
    json_open(json, "calls", '{');
    page_write_count(json, "before", change->like_calls.before, change->like_calls.before_known);
    page_write_count(json, "after", change->like_calls.after, change->like_calls.after_known);
    json_close(json, '}');
    json_close(json, '}');
}

static void write_if_different(struct json *json, const char *key, const char *text,
                               const char *usual)
{
    if (strcmp(text, usual) != 0)
        json_text(json, key, text);
}

static void write_identity(struct json *json, const struct function *function, const char *shown)
{
    const char *name = function_source_name(function);
    json_text(json, "name", name);
    write_if_different(json, "short", shown, name);
    write_if_different(json, "linked", function->name, name);
    if (function->module != NONE) {
        char *bare = short_name(name, (struct name_form){0});
        write_if_different(json, "bare", bare, name);
        free(bare);
    }
    if (function->unit != NULL)
        json_text(json, "unit", function->unit);
    page_write_index(json, "module", function->module);
    page_write_index(json, "source", function->source);
    json_count(json, "line", function->line);
}

static void write_function(struct json *json, const struct report *report, uint32_t index,
                           const char *shown, bool recursive)
{
    const struct function *function = &report->profile->code->functions.items[index];
    const struct comparison *comparison = report->comparison;
    json_open(json, NULL, '{');
    write_identity(json, function, shown);
    const struct function_total *total = &report->summary->functions[index];
    json_bool(json, "counted",
              !total->misses_callers && (total->counted || (function->flags & FUNCTION_COUNTED)));
    if (total->misses_callers)
        json_bool(json, "partial", true);
    if (recursive)
        json_bool(json, "recursive", true);
    if (report->options->gprof.unused)
        json_bool(json, "listed", true);
    if (comparison != NULL && comparison->change_of[index] != NONE)
        write_change(json, &comparison->changes.items[comparison->change_of[index]]);
    json_close(json, '}');
}

static uint32_t module_named(const struct profile *profile, const char *name)
{
    for (uint32_t i = 0; name != NULL && i < profile->code->modules.count; i++)
        if (strcmp(profile->code->modules.items[i].name, name) == 0)
            return i;
    return NONE;
}

/* A function that only the base has. */
static void write_absent(struct json *json, const struct report *report,
                         const struct change *change, const char *shown)
{
    struct function function =
        report->comparison->base->code->functions.items[change->base_function];
    function.module = module_named(report->profile, change->module);
    function.source = NONE;
    function.line = 0;
    json_open(json, NULL, '{');
    write_identity(json, &function, shown);
    json_bool(json, "counted", change->calls.after_known && !change->calls.after_partial);
    write_change(json, change);
    json_close(json, '}');
}

void page_write_functions(struct json *json, const struct report *report)
{
    const uint32_t width = report->options->full_names ? 0 : SHORT_NAME_WIDTH;
    struct display_names names;
    json_open(json, "functions", '[');
    bool *recursive =
        components_find_recursive(report->summary, report->profile->code->functions.count);
    display_source_names_create(&names, report->profile, width);
    for (uint32_t i = 0; i < report->profile->code->functions.count; i++)
        write_function(json, report, i, names.names[i], recursive[i]);
    free(recursive);
    display_names_free(&names);

    if (report->comparison != NULL) {
        display_source_names_create(&names, report->comparison->base, width);
        VECTOR_EACH (change, report->comparison->changes)
            if (change->function == NONE)
                write_absent(json, report, change, names.names[change->base_function]);
        display_names_free(&names);
    }
    json_close(json, ']');
}
