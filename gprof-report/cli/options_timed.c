/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The option that shows a trace as text. */
#include "cli/option.h"
#include "views/timed/views.h"

static bool finish(struct settings *settings, struct error *error)
{
    if (!settings->views.call_sequence)
        return true;
    const struct compare_options *compare = &settings->compare;
    if (compare->base != NULL || compare->ranks || compare->order)
        return fail_usage(error, "--call-sequence does not go with --diff, --ranks or --order");
    const struct view *view = settings_asked_view(settings);
    if (view != NULL && view != views[0])
        return fail_usage(error, "--call-sequence is shown as text, not as %s%s", view->name,
                          view == &view_trace ? "" : "; --format=trace gives it as JSON");
    settings->view = &view_call_sequence;
    return true;
}

static const struct option_spec options[] = {
    {"call-sequence", 0, NULL, TASK_TABLES,
     "list the calls that ARCPROF_MODE=trace kept, indented and with repeats folded",
     STORE_FLAG(views.call_sequence)},
};

const struct option_group options_timed = {options, LENGTH_OF(options), .finish = finish};
