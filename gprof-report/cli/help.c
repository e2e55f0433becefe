/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Prints the option tables, grouped by task. */
#include "cli/help.h"

#include <string.h>

#include "cli/option.h"
#include "views/view.h"

enum { HELP_COLUMN = 30, LINE_WIDTH = 80 };

static const char *const task_titles[TASK_COUNT] = {
    [TASK_INPUT] = "Choose what to read",         [TASK_OUTPUT] = "Choose the output",
    [TASK_TABLES] = "Shape the tables and trees", [TASK_FILTER] = "Look at one part",
    [TASK_SOURCE] = "See lines and source",       [TASK_COMPARE] = "Save and compare",
    [TASK_LIVE] = "Watch a running process",      [TASK_NAMES] = "Find and show names",
    [TASK_GNU] = "More of GNU gprof's options",   [TASK_ABOUT] = "About this program",
};

static const char usage[] =
    "Usage: gprof-report [OPTION...] [EXECUTABLE] [PROFILE...]\n"
    "Show where a program spent its time, and who called what how often.\n"
    "\n"
    "A PROFILE is a recording, a directory of them, a gmon.out, a saved archive, or -\n"
    "for standard input; several are summed. With none, the last run in $ARCPROF_DIR\n"
    "or ./arcprof.data is read. @FILE stands for the words in FILE.\n";

static const char examples[] =
    "\n"
    "Examples:\n"
    "  arcprof --count ./prog               record a run, with no rebuild\n"
    "  cc -O2 -g -pg prog.c -o prog -larcprof && ./prog    the same, with no launcher\n"
    "  gprof-report                         on a terminal, the answer in one screen\n"
    "  gprof-report -b                      flat profile and call graph\n"
    "  gprof-report --format=tree           where the time goes, from main down\n"
    "  gprof-report -o profile.html         flame graph, tables and source\n"
    "  gprof-report --who-calls=malloc      who calls malloc, and how often\n"
    "  gprof-report --focus=parse           only the time under parse\n"
    "  gprof-report --diff=-2               what changed since the run before\n"
    "  gprof-report --pid=1234 --watch      what a daemon is doing now\n"
    "\n"
    "Exit status: 0 done, 1 bad input, 2 bad usage, 3 a --fail-above gate tripped.\n";

/* Ends a line on which `column` characters stand with the text, wrapped in the help column. */
static void print_help_text(FILE *out, int column, const char *text)
{
    if (column > HELP_COLUMN - 2)
        column = LINE_WIDTH;
    while (*text != '\0') {
        const int length = (int)strcspn(text, " ");
        if (column + 1 + length >= LINE_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        const int gap = column < HELP_COLUMN ? HELP_COLUMN - column : 1;
        column += fprintf(out, "%*s%.*s", gap, "", length, text);
        text += length + (text[length] == ' ');
    }
    fputc('\n', out);
}

static void print_option(FILE *out, const struct option_spec *spec)
{
    int column = spec->letter ? fprintf(out, "  -%c", spec->letter) : fprintf(out, "    ");
    if (spec->name != NULL)
        column += fprintf(out, "%c --%s", spec->letter ? ',' : ' ', spec->name);
    if (spec->value != NULL && option_value_is_optional(spec))
        column += fprintf(out, "[%s%s", spec->name ? "=" : "", spec->value + 1);
    else if (spec->value != NULL)
        column += fprintf(out, "%c%s", spec->name ? '=' : ' ', spec->value);
    print_help_text(out, column, spec->help);
}

static void print_task(FILE *out, enum option_task task)
{
    fprintf(out, "\n%s:\n", task_titles[task]);
    for (const struct option_group *const *group = option_groups; *group; group++)
        for (size_t i = 0; i < (*group)->count; i++)
            if ((*group)->options[i].task == task)
                print_option(out, &(*group)->options[i]);
}

static void print_formats(FILE *out)
{
    fputs("\nFormats:\n", out);
    for (const struct view *const *view = views; *view; view++) {
        int column = fprintf(out, "  %s", (*view)->name);
        if ((*view)->extension != NULL)
            column += fprintf(out, " (%s)", (*view)->extension);
        print_help_text(out, column, (*view)->help);
    }
}

void help_print(FILE *out)
{
    fputs(usage, out);
    for (enum option_task task = 0; task < TASK_COUNT; task++)
        print_task(out, task);
    print_formats(out);
    fputs(examples, out);
}

void help_print_version(FILE *out)
{
    fputs("gprof-report (arcprof) " PACKAGE_VERSION "\n"
          "Licence: GNU GPL, version 3 or later. There is no warranty.\n",
          out);
}
