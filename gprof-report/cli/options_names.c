/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options that decide how code is named. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/option.h"

static const struct option_spec options[] = {
    {"inlines", 0, NULL, TASK_NAMES, "make inlined functions rows and frames of their own",
     STORE_FLAG(naming.inlines)},
    {"no-fold-clones", 0, NULL, TASK_NAMES,
     "show a function's .constprop, .isra, .part and .cold pieces apart, with their raw counts",
     STORE_FLAG(naming.no_fold_clones)},
    {"full-names", 0, NULL, TASK_NAMES, "never shorten C++ names to fit the terminal",
     STORE_FLAG(naming.full_names)},
    {"merge-modules", 0, NULL, TASK_NAMES,
     "make one row of a function that is linked into several programs or libraries",
     STORE_FLAG(naming.merge_modules)},
    {"sysroot", 0, "DIR", TASK_NAMES, "look for programs and libraries that have moved under DIR",
     STORE_TEXT(naming.search.sysroot)},
    {"debug-dir", 0, "DIR", TASK_NAMES,
     "search DIR for programs, libraries and debug files, by build id; may repeat",
     STORE_LIST(naming.search.debug_directories)},
};

static bool check_directory(const char *option, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(error, "%s: %s: %s", option, path, strerror(errno));
    return S_ISDIR(status.st_mode) || fail(error, "%s: %s: not a directory", option, path);
}

static bool finish(struct settings *settings, struct error *error)
{
    const struct search_paths *search = &settings->naming.search;
    VECTOR_EACH (directory, search->debug_directories)
        if (!check_directory("--debug-dir", *directory, error))
            return false;
    return search->sysroot == NULL || check_directory("--sysroot", search->sysroot, error);
}

const struct option_group options_names = {
    .options = options, .count = LENGTH_OF(options), .finish = finish};
