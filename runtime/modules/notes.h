/* SPDX-License-Identifier: MIT */
/* What was counted in each module by patching it. A forked child inherits the patched code, so it
 * inherits these notes too, and writes them into its own recording. Context: signal, for all. */
#ifndef ARCPROF_MODULES_NOTES_H
#define ARCPROF_MODULES_NOTES_H

#include <stddef.h>

#include "format_counted.h"

struct note {
    struct note *next;
    uint32_t module;
    size_t size; /* of the rest, which is in the layout of a FORMAT_COUNTED chunk */
    struct format_counted counted;
    struct format_left_alone left_alone[];
};

/* Adds a note, unless the module has the same one from an earlier load. */
void notes_add(uint32_t module, const struct format_counted *counted,
               const struct format_left_alone *left_alone);

/* The note that was added after `note`, or the first for NULL. NULL if there is none yet. */
const struct note *notes_after(const struct note *note);

#endif
