/* SPDX-License-Identifier: MIT */
/* Keeps a copy of each of the user's own modules beside the recordings, so that a run still has its
 * names after a rebuild. docs/binaries.md states the budgets. Context: signal, for all. */
#ifndef ARCPROF_MODULES_COPIES_H
#define ARCPROF_MODULES_COPIES_H

#include "format.h"

enum copy_moment {
    COPY_AT_START,     /* right after copies_prepare */
    COPY_BETWEEN_WORK, /* the program is unloading the module */
    COPY_DURING_WORK,  /* the program was interrupted, so a large file only gets a link for now */
};

/* Nothing is kept before this. Call it once the run's directory exists. */
void copies_prepare(void);

/* Keeps the module whose first page is loaded at `start`, unless it is kept already. */
void copies_keep(const struct format_module *module, const char *path, uintptr_t start,
                 enum copy_moment moment);

#endif
