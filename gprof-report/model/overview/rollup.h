/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Time and calls for each library, source file or kind of thread. */
#ifndef MODEL_OVERVIEW_ROLLUP_H
#define MODEL_OVERVIEW_ROLLUP_H

#include "model/read_options.h"
#include "model/summary.h"

enum rollup_key { ROLLUP_NONE, ROLLUP_MODULE, ROLLUP_FILE, ROLLUP_THREAD };

struct rollup_row {
    const char *name; /* the user's bytes */
    double self, waiting;
    double total;          /* with a frame of the group on the stack, start-up frames aside */
    uint64_t calls;        /* of the group's counted functions, or by its threads */
    bool counted, partial; /* as for a function */
    bool recursive;        /* `calls` includes calls inside a recursion */
    uint32_t threads;      /* by thread: how many have this name, less their number */
};

struct rollup {
    VECTOR(struct rollup_row) rows; /* those with time or calls, the most self time first */
    bool has_totals;                /* not by thread, and not without stacks */
    struct string_pool names;
};

static inline void rollup_needs(enum rollup_key key, struct read_options *read)
{
    read->lines |= key == ROLLUP_FILE;
    read->threads |= key == ROLLUP_THREAD;
}

void rollup_compute(struct rollup *rollup, const struct profile *profile,
                    const struct summary *summary, enum rollup_key key);
void rollup_free(struct rollup *rollup);

#endif
