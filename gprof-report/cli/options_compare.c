/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options that save and compare profiles. */
#include <string.h>

#include "cli/option.h"
#include "compare/compare.h"
#include "compare/noise.h"
#include "views/compare/views.h"

enum percentage { FAIL_ABOVE, NOISE };

static bool set_percentage(struct settings *settings, const struct option_use *use,
                           struct error *error)
{
    double percent;
    const bool valid = option_percent(use, use->id == NOISE ? 100 : 1e6, &percent, error);
    if (use->id == NOISE) {
        settings->compare.jitter = percent / 100;
    } else {
        settings->compare.gate.percent = percent;
        settings->compare.gated = true;
    }
    return valid;
}

static void init(struct settings *settings)
{
    settings->compare.jitter = DEFAULT_JITTER;
}

/* As text, each of the three is a report of its own. In JSON they are members of one document. */
static bool choose_view(struct settings *settings, struct error *error)
{
    const struct compare_options *options = &settings->compare;
    const int chosen = (options->base != NULL) + options->ranks + options->order;
    const struct view *own = options->base    ? &view_diff
                             : options->ranks ? &view_ranks
                                              : &view_order;
    const struct view *view = settings_asked_view(settings);
    if (chosen == 0 || (view != NULL && view == view_named("json")))
        return true;
    if (chosen > 1)
        return fail_usage(error, "--diff, --ranks and --order go together only in JSON");
    if (view == NULL || view == views[0])
        settings->view = own;
    else if (own != &view_diff || view != view_named("html"))
        return fail_usage(error, "--%s is shown as text%s, not as %s", own->name,
                          own == &view_diff ? ", JSON or HTML" : " or JSON", view->name);
    return true;
}

static bool finish(struct settings *settings, struct error *error)
{
    struct compare_options *options = &settings->compare;
    if (options->gated && options->base == NULL)
        return fail_usage(error, "--fail-above needs --diff=BASE to compare with");
    if (options->base != NULL && options->base[0] == '\0')
        return fail_usage(error, "--diff needs a run, an archive or a directory");
    if (options->archive != NULL && options->archive[0] == '\0')
        return fail_usage(error, "--save needs a file's name");
    if ((options->base != NULL || options->ranks) && settings->filter.split != 0)
        return fail_usage(error,
                          "--%s takes the profile whole; --thread, --pid or --phase picks a "
                          "part of it",
                          options->ranks ? "ranks" : "diff");
    options->gate.by_calls = settings->views.by == BY_CALLS;
    if (!choose_view(settings, error))
        return false;
    /* A linker knows each clone by its own symbol. */
    if (settings->view == &view_order && settings->gprof.brief)
        settings->naming.no_fold_clones = true;
    options->only_save =
        settings->view == NULL && settings->output == NULL && settings->gprof.sections == 0;
    if (options->archive != NULL && settings->command == NULL)
        settings->command = compare_save;
    return true;
}

static const struct option_spec options[] = {
    {"save", 0, "FILE", TASK_COMPARE,
     "write the profile, with names, lines and sources, to an archive that needs no binaries",
     STORE_TEXT(compare.archive)},
    {"diff", 0, "BASE", TASK_COMPARE,
     "compare with a run (-2 is the one before the last), an archive or a directory",
     STORE_TEXT(compare.base)},
    {"fail-above", 0, "PERCENT", TASK_COMPARE,
     "with --diff: exit with 3 if a function's time grows by more than this and beyond noise, or "
     "with --by=calls if its count does",
     CALL(set_percentage, FAIL_ABOVE)},
    {"noise", 0, "PERCENT", TASK_COMPARE,
     "with --diff: the standard deviation of a function's time between runs; 3 by default",
     CALL(set_percentage, NOISE)},
    {"ranks", 0, NULL, TASK_COMPARE,
     "give each function's min, mean and max over MPI ranks, and name the slowest",
     STORE_FLAG(compare.ranks)},
    {"order", 0, NULL, TASK_TABLES,
     "list functions in the order of their first call; with -b, as symbols for a linker",
     STORE_FLAG(compare.order)},
};

const struct option_group options_compare = {options, LENGTH_OF(options), .init = init,
                                             .finish = finish};
