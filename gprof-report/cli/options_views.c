/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options that shape tables, trees and graphs. */
#include <string.h>

#include "cli/option.h"

extern const struct view view_callers;

static bool set_by(struct request *request, const struct option_use *use, struct error *error)
{
    if (strcmp(use->value, "time") == 0)
        request->views.by = BY_TIME;
    else if (strcmp(use->value, "calls") == 0)
        request->views.by = BY_CALLS;
    else
        return fail_usage(error, "%s takes time or calls, not '%s'", use->spelling, use->value);
    return true;
}

/* The position of the value among the words of the option's own "a|b|c", from 1. */
static bool read_choice(const struct option_use *use, int *choice, struct error *error)
{
    const char *word = use->spec->value;
    for (*choice = 1; *word != '\0'; ++*choice) {
        const size_t length = strcspn(word, "|");
        if (strlen(use->value) == length && strncmp(word, use->value, length) == 0)
            return true;
        word += length + (word[length] == '|');
    }
    return fail_usage(error, "%s takes %s, not '%s'", use->spelling, use->spec->value, use->value);
}

static bool set_sort(struct request *request, const struct option_use *use, struct error *error)
{
    int choice;
    const bool valid = read_choice(use, &choice, error);
    request->views.sort = valid ? (enum sort_key)choice : SORT_DEFAULT;
    return valid;
}

static bool set_group(struct request *request, const struct option_use *use, struct error *error)
{
    int choice;
    const bool valid = read_choice(use, &choice, error);
    request->views.group = valid ? (enum rollup_key)choice : ROLLUP_NONE;
    return valid;
}

static bool set_threshold(struct request *request, const struct option_use *use,
                          struct error *error)
{
    double percent;
    request->views.has_threshold = option_percent(use, 100, &percent, error);
    request->views.threshold = percent / 100;
    return request->views.has_threshold;
}

/* The view lists the callers of whatever is in focus. */
static bool finish(struct request *request, struct error *error)
{
    const struct view_options *asked = &request->views;
    if (request->filter.who_calls == NULL)
        return true;
    const struct view *view = option_asked_view(request);
    if ((view != NULL && view != views[0]) || asked->gprof.sections != 0 || asked->ranks ||
        asked->order || asked->call_sequence || asked->group != ROLLUP_NONE ||
        request->compare.base != NULL || request->filter.focus.count > 0)
        return fail_usage(error, "--who-calls is a table of its own; for another view, use "
                                 "--focus=FUNCTION --invert");
    VECTOR_PUSH(request->filter.focus, request->filter.who_calls);
    request->outputs[OUTPUT_REPORT].view = &view_callers;
    return true;
}

static const struct option_spec options[] = {
    {"top", 0, "N", TASK_TABLES, "keep the N heaviest rows of a table, tree or graph",
     STORE_COUNT(views.top)},
    {"sort", 0, "self|total|calls|name", TASK_TABLES,
     "order the rows of the flat profile, the summary, --group or --watch", CALL(set_sort, 0)},
    {"group", 0, "module|file|thread", TASK_TABLES,
     "give one row to each library, source file, or thread name less its number",
     CALL(set_group, 0)},
    {"who-calls", 0, "FUNCTION", TASK_TABLES,
     "list the callers of FUNCTION, such as malloc, with their calls and time",
     STORE_TEXT(filter.who_calls)},
    {"no-header", 0, NULL, TASK_TABLES, "print GNU gprof's tables with nothing above them",
     STORE_FLAG(views.no_header)},
    {"by", 0, "time|calls", TASK_TABLES,
     "go by measured time, or by counted calls alone, which is the default without samples",
     CALL(set_by, 0)},
    {"invert", 0, NULL, TASK_TABLES, "grow a tree or flame graph from callees to their callers",
     STORE_FLAG(views.invert)},
    {"depth", 0, "N", TASK_TABLES, "keep N levels of a tree or graph", STORE_COUNT(views.depth)},
    {"threshold", 0, "PERCENT", TASK_TABLES,
     "leave out of a tree or graph what has a smaller share", CALL(set_threshold, 0)},
    {"no-source", 0, NULL, TASK_SOURCE, "leave source code out of the HTML page or archive",
     STORE_FLAG(views.no_source)},
};

const struct option_group options_views = {
    .options = options, .count = LENGTH_OF(options), .finish = finish};
