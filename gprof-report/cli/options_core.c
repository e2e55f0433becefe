/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options that choose the input, the format and the output. */
#include "cli/help.h"
#include "cli/option.h"
#include "support/file.h"

#define DEFAULT_WATCH_SECONDS 2
#define SHORTEST_WINDOW_SECONDS 0.01
#define LONGEST_WINDOW_SECONDS 1e6

extern const struct view view_activity, view_callers, view_gmon, view_rollup, view_summary;

enum { PRINT_HELP, PRINT_VERSION };
enum { ONCE, REPEATEDLY };

/* The first of --help and --version wins, over any other command too. */
static bool set_print(struct request *request, const struct option_use *use, struct error *error)
{
    (void)error;
    if (request->command != COMMAND_PRINT)
        request->print = use->id == PRINT_HELP ? help_print : help_print_version;
    request->command = COMMAND_PRINT;
    return true;
}

static bool set_command(struct request *request, const struct option_use *use, struct error *error)
{
    const enum command command = (enum command)use->id;
    if (request->command == COMMAND_PRINT)
        return true;
    if (request->command != COMMAND_REPORT && request->command != command)
        return fail_usage(error, "--list and --prune do not go together");
    request->command = command;
    uint64_t keep = 0;
    if (command == COMMAND_PRUNE && !option_integer(use, 0, UINT32_MAX, &keep, error))
        return false;
    request->runs_to_keep = (uint32_t)keep;
    return true;
}

static bool set_window(struct request *request, const struct option_use *use, struct error *error)
{
    if (request->window_seconds > 0 && request->views.watching != (use->id == REPEATEDLY))
        return fail_usage(error, "--watch and --window do not go together");
    request->window_seconds = DEFAULT_WATCH_SECONDS;
    request->views.watching = use->id == REPEATEDLY;
    return use->value == NULL || option_number(use, SHORTEST_WINDOW_SECONDS, LONGEST_WINDOW_SECONDS,
                                               &request->window_seconds, error);
}

static bool set_format(struct request *request, const struct option_use *use, struct error *error)
{
    request->outputs[OUTPUT_REPORT].view = view_named(use->value);
    return request->outputs[OUTPUT_REPORT].view != NULL ||
           fail_usage(error, "unknown format '%s'; --help lists them", use->value);
}

/* A file with an unknown suffix gets text, which is not what these suffixes promise. */
static void warn_of_misleading_name(const char *path)
{
    static const char *const suffixes[] = {".png", ".jpg", ".jpeg", ".gif",  ".pdf", ".ps",
                                           ".csv", ".tsv", ".xml",  ".yaml", ".gz",  ".zip"};
    for (size_t i = 0; i < LENGTH_OF(suffixes); i++)
        if (path_has_suffix(path, suffixes[i]))
            warning("%s: there is no %s format, so this is text; --help lists the formats", path,
                    suffixes[i]);
}

/* JSON has the groups as one more member. As text they are a table of their own. */
static bool choose_rollup(struct request *request, struct error *error)
{
    struct destination *report = &request->outputs[OUTPUT_REPORT];
    if (request->views.group == ROLLUP_NONE || report->view == view_named("json"))
        return true;
    if (report->view != NULL && report->view != views[0] && report->view != &view_summary)
        return fail_usage(error, "--group is shown as text or JSON, not as %s", report->view->name);
    if (request->views.gprof.sections & ~(uint32_t)SECTION_FLAT)
        return fail_usage(error, "--group replaces the flat profile, and goes with no other table");
    report->view = &view_rollup;
    return true;
}

static void warn_of_idle_options(const struct request *request)
{
    static const struct {
        enum section section;
        const char *option;
    } text_only[] = {
        {SECTION_SUM, "-s"},        {SECTION_SOURCE, "-A"},
        {SECTION_COUNTS, "-C"},     {SECTION_DISASSEMBLY, "--disassemble"},
        {SECTION_FILE_INFO, "-i"},  {SECTION_FUNCTION_ORDER, "-r"},
        {SECTION_FILE_ORDER, "-R"},
    };
    const struct view *view = request->outputs[OUTPUT_REPORT].view;
    if (view == NULL || view == views[0])
        return;
    if (request->views.sort != SORT_DEFAULT && view != &view_summary && view != &view_rollup &&
        view != &view_callers && view != &view_activity)
        warning("--sort has no effect on %s", view->name);
    for (size_t i = 0; i < LENGTH_OF(text_only); i++)
        if (request->views.gprof.sections & text_only[i].section)
            warning("%s has no effect on %s; it goes with GNU gprof's tables", text_only[i].option,
                    view->name);
}

static bool choose_outputs(struct request *request, struct error *error)
{
    const struct gprof_options *gprof = &request->views.gprof;
    struct destination *report = &request->outputs[OUTPUT_REPORT];
    report->view = option_asked_view(request);
    if (report->view == NULL && report->path != NULL)
        warn_of_misleading_name(report->path);
    if (!choose_rollup(request, error))
        return false;
    const bool only_save =
        request->outputs[OUTPUT_ARCHIVE].view != NULL && report->path == NULL && !gprof->sections;
    if (report->view == NULL && !only_save) {
        report->view = request->views.watching ? &view_activity : views[0];
        if (report->view == views[0] && report->path == NULL && !gprof->sections &&
            !request->wants_gnu_tables && !request->views.no_header)
            report->on_terminal = &view_summary;
    }
    warn_of_idle_options(request);
    if (request->command != COMMAND_REPORT || report->view != views[0])
        return true;
    if (gprof->sections & SECTION_SUM)
        request->outputs[OUTPUT_SUM] = (struct destination){.view = &view_gmon, .path = "gmon.sum"};
    if (request->filter.split != 0 && ((gprof->sections & SECTION_SUM) || gprof->separate_files))
        return fail_usage(error, "-s and -y write files, which cannot hold several parts");
    return true;
}

static bool finish(struct request *request, struct error *error)
{
    /* Beside one of GNU gprof's tables, --all may be its abbreviation of --all-lines. */
    if (request->input.run != NULL && request->input.all_runs && !request->views.gprof.sections)
        return fail_usage(error, "--run picks one run, and --all sums them: give one of the two");
    return choose_outputs(request, error);
}

static const struct option_spec options[] = {
    {"list", 0, NULL, TASK_INPUT, "list the recorded runs, with id, date, size and command",
     CALL(set_command, COMMAND_LIST)},
    {"run", 0, "ID", TASK_INPUT,
     "read the run whose id starts with ID; -1 is the last, -2 the one before",
     STORE_TEXT(input.run)},
    {"all", 0, NULL, TASK_INPUT, "sum all the runs", STORE_FLAG(input.all_runs)},
    {"skip-bad", 0, NULL, TASK_INPUT, "warn of a bad file and sum the rest, rather than fail",
     STORE_FLAG(input.skip_bad)},
    {"prune", 0, "N", TASK_INPUT, "delete all runs but the newest N and those still running",
     CALL(set_command, COMMAND_PRUNE)},
    {"watch", 0, "[SECONDS]", TASK_LIVE,
     "like top, show what running processes, or those of --pid, did in each interval (2 seconds)",
     CALL(set_window, REPEATEDLY)},
    {"window", 0, "SECONDS", TASK_LIVE, "report on the next SECONDS only, in any format",
     CALL(set_window, ONCE)},
    {"format", 0, "FORMAT", TASK_OUTPUT,
     "one of the formats below. The default is summary on a terminal, and text in a pipe or with "
     "one of GNU gprof's options",
     CALL(set_format, 0)},
    {"output", 'o', "FILE", TASK_OUTPUT, "write to FILE, in the format that its extension names",
     STORE_TEXT(outputs[OUTPUT_REPORT].path)},
    {"estimate", 0, NULL, TASK_TABLES,
     "ignore the stacks, and share time among callers by call count, as GNU gprof does",
     STORE_FLAG(enrich.estimate)},
    {"help", 'h', NULL, TASK_ABOUT, "print this help", CALL(set_print, PRINT_HELP)},
    {"version", 'v', NULL, TASK_ABOUT, "print the version", CALL(set_print, PRINT_VERSION)},
};

const struct option_group options_core = {options, LENGTH_OF(options), .finish = finish};
