/* SPDX-License-Identifier: MIT */
/* The launcher's options: one table for parsing and for --help. */
#include "format.h"
#include "launcher/launcher.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum action {
    SET_TEXT,
    SET_NUMBER,
    SET_CHOICE,
    SET_FIXED,
    SET_LIST, /* the argument is optional, and the fixed value stands in for it */
    SUMMARY,
    OUTPUT,
    REPORT,
    HELP,
    SHOW_VERSION
};

struct flag {
    const char *heading; /* of the group that starts here */
    const char *name;
    char letter;
    const char *argument;
    enum action action;
    const char *variable;
    const char *const *values; /* the choices, or the one fixed value; NULL-ended */
    const char *help;
};

#define VALUES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const struct flag flags[] = {
    {"Choose what to measure", "count", 0, "MODULES", SET_LIST, "ARCPROF_COUNT", VALUES("1"),
     "count the calls of a program that was built with no\n"
     "profiling flag. MODULES is a comma list of its files'\n"
     "names or globs, where 1 is the executable (the default)"},
    {NULL, "clock", 0, "CLOCK", SET_CHOICE, "ARCPROF_CLOCK", VALUES(FORMAT_CLOCK_NAMES),
     "what is sampled: CPU time (the default), elapsed time\n"
     "or an event"},
    {NULL, "rate", 0, "HZ", SET_NUMBER, "ARCPROF_RATE", NULL,
     "samples a second; the default is the kernel's tick"},
    {NULL, "mode", 0, "MODE", SET_CHOICE, "ARCPROF_MODE", VALUES(FORMAT_MODE_NAMES),
     "count calls (the default), time each one or trace the\n"
     "latest; the last two need -finstrument-functions"},
    {NULL, "trace-events", 0, "N", SET_NUMBER, "ARCPROF_TRACE_EVENTS", NULL,
     "entries and exits that trace mode keeps for each\n"
     "thread; the default is 65536"},
    {NULL, "paused", 0, NULL, SET_FIXED, "ARCPROF_PAUSED", VALUES("1"),
     "record nothing until arcprof_resume() is called"},
    {NULL, "no-patch", 0, NULL, SET_FIXED, "ARCPROF_PATCH", VALUES("0"),
     "never rewrite code: -pg's counts are slower, and library\n"
     "calls and --count give none"},
    {"Get the result", "summary", 0, NULL, SUMMARY, NULL, NULL,
     "wait for PROGRAM, then print where its time went, in\n"
     "one screen, on standard error"},
    {NULL, "output", 'o', "FILE", OUTPUT, NULL, NULL,
     "wait for PROGRAM, then write a report in the format\n"
     "that FILE's extension names, such as .html or .svg"},
    {NULL, "dir", 0, "DIR", SET_TEXT, "ARCPROF_DIR", NULL,
     "write recordings to DIR, in place of " FORMAT_DIRECTORY},
    {NULL, "no-gmon", 0, NULL, SET_FIXED, "ARCPROF_GMON", VALUES("0"), "write no gmon.out"},
    {NULL, "no-keep", 0, NULL, SET_FIXED, "ARCPROF_KEEP", VALUES("0"),
     "keep no copies of binaries beside the recordings"},
    {NULL, "report", 0, NULL, REPORT, NULL, NULL,
     "wait for PROGRAM, then print the top of its flat\n"
     "profile on standard output"},
    {"About this command", "help", 'h', NULL, HELP, NULL, NULL, "print this help"},
    {NULL, "version", 'V', NULL, SHOW_VERSION, NULL, NULL, "print the version"},
};

/* Abbreviations that a release took, and that a newer option would make ambiguous. */
static const struct {
    const char *word, *name;
} abbreviations[] = {{"c", "clock"}, {"n", "no-patch"}, {"no", "no-patch"}, {"no-", "no-patch"}};

enum {
    FLAG_COUNT = sizeof flags / sizeof *flags,
    ABBREVIATION_COUNT = sizeof abbreviations / sizeof *abbreviations,
    FIRST_LONG_KEY = 256,
    HELP_COLUMN = 23,
    HELP_WIDTH = 80,
};

static const char usage[] =
    "Usage: arcprof [OPTION]... PROGRAM [ARGUMENT]...\n"
    "Run PROGRAM and its children under the profiler, with no relinking. Time is\n"
    "measured everywhere; calls are counted under --count, and in code that was\n"
    "compiled with -pg or -finstrument-functions. Read the result with gprof-report.\n";

static const char examples[] = "\nExamples:\n"
                               "  arcprof --summary ./prog input.txt  where does the time go?\n"
                               "  arcprof -o page.html ./prog         the same, to explore\n"
                               "  arcprof --count --summary ./prog    who calls what, how often?\n"
                               "  arcprof --count=1,libz.so.1 ./prog  the same, in a library too\n"
                               "  arcprof --clock=wall ./server       why is it waiting?\n"
                               "  arcprof ctest -j8                   a whole test suite\n"
                               "\n"
                               "The exit status is PROGRAM's; or 125 if arcprof failed, 126 if\n"
                               "PROGRAM cannot be run, and 127 if it was not found.\n";

static void print_choices(const char *const *values)
{
    int column = printf("%*sone of:", HELP_COLUMN, "");
    for (; *values != NULL; values++) {
        if (column + (int)strlen(*values) + 2 > HELP_WIDTH)
            column = printf("\n%*s", HELP_COLUMN - 1, "") - 1;
        column += printf(" %s%s", *values, values[1] != NULL ? "," : "\n");
    }
}

static void print_flag(const struct flag *flag)
{
    if (flag->heading != NULL)
        printf("\n%s:\n", flag->heading);
    int column = flag->letter ? printf("  -%c, ", flag->letter) : printf("      ");
    column += printf("--%s", flag->name);
    if (flag->argument != NULL)
        column += printf(flag->action == SET_LIST ? "[=%s]" : "=%s", flag->argument);
    if (column > HELP_COLUMN - 2)
        column = printf("\n") - 1;
    for (const char *line = flag->help; *line != '\0'; column = 0) {
        int length = (int)strcspn(line, "\n");
        printf("%*s%.*s\n", HELP_COLUMN - column, "", length, line);
        line += length + (line[length] == '\n');
    }
    if (flag->action == SET_CHOICE)
        print_choices(flag->values);
}

static _Noreturn void exit_after_printing(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        err(STATUS_FAILED, "standard output");
    exit(EXIT_SUCCESS);
}

static _Noreturn void exit_with_hint(void)
{
    fputs("Try 'arcprof --help'.\n", stderr);
    exit(STATUS_FAILED);
}

static void check_choice(const struct flag *flag, const char *value)
{
    for (const char *const *choice = flag->values; *choice != NULL; choice++) {
        if (strcmp(*choice, value) == 0)
            return;
    }
    fprintf(stderr, "arcprof: --%s: unknown value '%s'; choose from", flag->name, value);
    for (const char *const *choice = flag->values; *choice != NULL; choice++)
        fprintf(stderr, " %s%s", *choice, choice[1] != NULL ? "," : "\n");
    exit(STATUS_FAILED);
}

static void check_text(const struct flag *flag, const char *value)
{
    if (*value == '\0')
        errx(STATUS_FAILED, "--%s: the value is empty", flag->name);
}

static void check_list(const struct flag *flag, const char *value)
{
    if (value[strspn(value, ", \t\r\n")] == '\0')
        errx(STATUS_FAILED, "--%s: the list is empty", flag->name);
}

static void check_number(const struct flag *flag, const char *value)
{
    errno = 0;
    if (value[strspn(value, "0123456789")] != '\0' || strtol(value, NULL, 10) <= 0 || errno != 0)
        errx(STATUS_FAILED, "--%s: '%s' is not a positive whole number", flag->name, value);
}

static void apply(const struct flag *flag, const char *value, struct launch *launch)
{
    switch (flag->action) {
    case SET_TEXT:
        check_text(flag, value);
        break;
    case SET_NUMBER:
        check_number(flag, value);
        break;
    case SET_CHOICE:
        check_choice(flag, value);
        break;
    case SET_FIXED:
        value = flag->values[0];
        break;
    case SET_LIST:
        value = value ?: flag->values[0];
        check_list(flag, value);
        break;
    case SUMMARY:
        launch->summary = true;
        return;
    case OUTPUT:
        check_text(flag, value);
        launch->output = value;
        return;
    case REPORT:
        launch->report = true;
        return;
    case HELP:
        fputs(usage, stdout);
        for (size_t i = 0; i < FLAG_COUNT; i++)
            print_flag(&flags[i]);
        fputs(examples, stdout);
        exit_after_printing();
    case SHOW_VERSION:
        puts("arcprof " PACKAGE_VERSION);
        exit_after_printing();
    }
    variable_set(flag->variable, value);
}

struct launch options_parse(int argc, char **argv)
{
    struct option longs[FLAG_COUNT + ABBREVIATION_COUNT + 1] = {0};
    char letters[2 * FLAG_COUNT + 2] = "+"; /* what follows PROGRAM is PROGRAM's */
    for (int i = 0; i < FLAG_COUNT; i++) {
        const struct flag *flag = &flags[i];
        const int takes = flag->action == SET_LIST ? optional_argument : required_argument;
        longs[i] = (struct option){flag->name, flag->argument ? takes : no_argument, NULL,
                                   flag->letter ? flag->letter : FIRST_LONG_KEY + i};
        letters[strlen(letters)] = flag->letter;
        if (flag->letter != 0 && flag->argument != NULL)
            letters[strlen(letters)] = ':';
        for (int k = 0; k < ABBREVIATION_COUNT; k++)
            if (strcmp(abbreviations[k].name, flag->name) == 0)
                longs[FLAG_COUNT + k] =
                    (struct option){abbreviations[k].word, longs[i].has_arg, NULL, longs[i].val};
    }

    struct launch launch = {0};
    argv[0] = "arcprof"; /* getopt's messages begin with it */
    for (int key; (key = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
        size_t i = 0;
        while (i < FLAG_COUNT && longs[i].val != key)
            i++;
        if (i == FLAG_COUNT)
            exit_with_hint();
        apply(&flags[i], optarg, &launch);
    }
    if (optind >= argc) {
        warnx("no program to run");
        exit_with_hint();
    }
    launch.command = argv + optind;
    return launch;
}
