/* SPDX-License-Identifier: MIT */
/* Which modules ARCPROF_COUNT chooses. Context: signal, for all. */
#include "modules/choice.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/glob.h"
#include "base/system.h"
#include "base/text.h"
#include "base/warning.h"
#include "format_counted.h"
#include "record/image.h"
#include "state/settings.h"

enum { LINK_LIMIT = 8 };

/* The item that stands for the executable. */
#define EXECUTABLE "1"

static uint64_t matched;
static long earlier_children_faults;

struct items {
    const char *rest;
    uint32_t count;
    uint64_t bit; /* 0 past FORMAT_MARKED_ITEMS */
    char text[PATH_MAX];
};

static bool next_item(struct items *items)
{
    if (items->count == 0)
        items->rest = settings.count;
    if (*items->rest == '\0')
        return false;
    const char *const end = text_find(items->rest, ',');
    text_format(items->text, sizeof items->text, "%s", items->rest);
    if ((size_t)(end - items->rest) < sizeof items->text)
        items->text[end - items->rest] = '\0';
    items->rest = end + (*end != '\0');
    items->bit = items->count < FORMAT_MARKED_ITEMS ? UINT64_C(1) << items->count : 0;
    items->count++;
    return true;
}

/* Only base names are compared, so an item may be a path. A name such as the program `[` matches
 * itself, whatever it would mean as a glob. */
static void match_name(const char *path, struct choice *choice)
{
    const char *const name = path != NULL ? text_base_name(path) : NULL;
    for (struct items items = {0}; next_item(&items);) {
        const char *const pattern = text_base_name(items.text);
        const bool for_executable = strcmp(items.text, EXECUTABLE) == 0;
        if (name == NULL
                ? for_executable
                : !for_executable && (strcmp(pattern, name) == 0 || glob_matches(pattern, name))) {
            choice->chosen = true;
            choice->items |= items.bit;
        }
    }
}

/* Tries the name of a file, and each name that its symbolic links lead to. */
static void match_file(const char *first, struct choice *choice)
{
    char path[PATH_MAX], target[PATH_MAX] = "";
    if (first == NULL || !text_format(path, sizeof path, "%s", first))
        return;
    for (int links = 0; links < LINK_LIMIT; links++) {
        match_name(path, choice);
        const long length = SYSTEM(readlinkat, AT_FDCWD, path, target, sizeof target - 1);
        if (length <= 0)
            return;
        target[length] = '\0';
        const size_t kept = target[0] == '/' ? 0 : (size_t)(text_base_name(path) - path);
        if (!text_format(path + kept, sizeof path - kept, "%s", target))
            return;
    }
}

struct choice choice_match(const char *path, const char *soname)
{
    struct choice choice = {0};
    if (path == NULL)
        match_name(NULL, &choice);
    if (choice_has_names()) {
        match_file(path ?: (const char *)getauxval(AT_EXECFN), &choice);
        /* For a script, the name that was executed is not the interpreter's. */
        if (path == NULL) {
            match_name(image.executable, &choice);
            match_file(image.first_argument, &choice);
        }
        if (soname != NULL)
            match_name(soname, &choice);
    }
    __atomic_fetch_or(&matched, choice.items, __ATOMIC_SEQ_CST);
    return choice;
}

bool choice_has_names(void)
{
    return strcmp(settings.count, EXECUTABLE) != 0;
}

/* Every process has page faults, so this rises with each child that has been waited for. */
static long children_faults(void)
{
    struct rusage usage = {0};
    SYSTEM(getrusage, RUSAGE_CHILDREN, &usage);
    return usage.ru_minflt;
}

void choice_prepare(void)
{
    earlier_children_faults = children_faults();
}

static bool has_had_children(void)
{
    siginfo_t child;
    return children_faults() != earlier_children_faults ||
           SYSTEM(waitid, P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL, NULL) != -ECHILD;
}

void choice_warn_of_unmatched(void)
{
    for (struct items items = {0}; next_item(&items);)
        if (items.bit != 0 && !(LOAD(matched) & items.bit) && !has_had_children())
            warning("--count: %s loaded no module called '%s'", image.short_name, items.text);
}
