/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options that choose the input, the format and the output. */
#include "cli/help.h"
#include "cli/option.h"
#include "views/view.h"

enum command { COMMAND_HELP, COMMAND_VERSION };

static bool set_command(struct settings *settings, const struct option_use *use,
                        struct error *error)
{
    (void)error;
    settings->command = use->id == COMMAND_HELP ? help_print : help_print_version;
    return true;
}

static bool set_format(struct settings *settings, const struct option_use *use, struct error *error)
{
    settings->view = view_named(use->value);
    return settings->view != NULL ||
           fail_usage(error, "unknown format '%s'; --help lists them", use->value);
}

static bool finish(struct settings *settings, struct error *error)
{
    (void)error;
    if (settings->view == NULL && settings->output != NULL)
        settings->view = view_for_path(settings->output);
    if (settings->view == NULL)
        settings->view = views[0];
    return true;
}

static const struct option_spec options[] = {
    {"format", 0, "FORMAT", TASK_OUTPUT, "one of the formats below; text is the default",
     CALL(set_format, 0)},
    {"output", 'o', "FILE", TASK_OUTPUT, "write to FILE, in the format that its extension names",
     STORE_TEXT(output)},
    {"estimate", 0, NULL, TASK_TABLES,
     "ignore the stacks, and share time among callers by call count, as GNU gprof does",
     STORE_FLAG(input.estimate)},
    {"help", 'h', NULL, TASK_ABOUT, "print this help", CALL(set_command, COMMAND_HELP)},
    {"version", 'v', NULL, TASK_ABOUT, "print the version", CALL(set_command, COMMAND_VERSION)},
};

const struct option_group options_core = {options, LENGTH_OF(options), .finish = finish};
