/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One thread's calls in order, with repeats folded. */
#ifndef MODEL_TIMED_SEQUENCE_H
#define MODEL_TIMED_SEQUENCE_H

#include "model/timed/trace.h"

/* A call, and all that were folded into it: those with the same calls inside, in the same order. */
struct step {
    const struct traced_call *call; /* the first */
    uint64_t calls, elapsed_ns;     /* summed */
    uint32_t repeats;               /* how often it is called in a row */
    uint32_t rounds;                /* if a loop over several steps starts here; else 0 */
    uint32_t loops;                 /* how many such loops are around it, with that one */
};

typedef VECTOR(struct step) step_list;

/* Keeps `levels` levels, or all for 0. The caller frees the list. */
step_list sequence_fold(const struct thread_trace *trace, uint32_t levels);

#endif
