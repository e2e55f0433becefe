/* SPDX-License-Identifier: MIT */
/* Which modules ARCPROF_COUNT chooses. A forked child inherits what has matched so far.
 * Context: signal, for all. */
#ifndef ARCPROF_MODULES_CHOICE_H
#define ARCPROF_MODULES_CHOICE_H

#include <stdbool.h>
#include <stdint.h>

struct choice {
    bool chosen;
    uint64_t items; /* as in struct format_counted */
};

/* `path` is the loader's name for a library, and NULL for the executable. `soname` may be NULL. */
struct choice choice_match(const char *path, const char *soname);

/* If so, a module that is loaded later could be chosen, even by a name that has matched before. */
bool choice_has_names(void);

/* Names each item that has matched nothing, unless a child process could have had the module. */
void choice_warn_of_unmatched(void);

/* Notes what children the process had before this image began. */
void choice_prepare(void);

#endif
