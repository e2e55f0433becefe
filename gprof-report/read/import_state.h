/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the files that import a recording share. */
#ifndef READ_IMPORT_STATE_H
#define READ_IMPORT_STATE_H

#include "builder/cancellation.h"
#include "read/import.h"

struct import {
    const struct recording *recording;
    struct builder *builder;
    struct profile *profile;
    const struct read_options *read;
    uint32_t process;     /* for owners: NONE unless processes are told apart */
    int32_t sums;         /* of finished threads, so far */
    double weight_factor; /* see account_for_cpu_time */
    /* Parallel to the recording's modules, ledgers (twice) and frames; NONE until needed. */
    uint32_t *builds, *owners, *threads, *stacks;
    VECTOR(uint32_t) pending_frames;
    cancellation_helpers helpers;
};

uint32_t import_owner(struct import *import, uint32_t ledger_id);
struct code_address import_address(const struct import *import, format_place place);
/* The builder's id for the stack that ends in a frame; NONE for frame 0. */
uint32_t import_stack(struct import *import, uint32_t frame_id);
/* Adds a sample under that stack of the builder's. */
void import_sample(struct import *import, const struct recorded_sample *recorded, uint32_t callers);

/* import_calls.c */
void import_calls(struct import *import);

/* import_elided.c */
const struct format_frame *import_elided_frame(const struct import *import,
                                               const struct recorded_sample *sample); /* or NULL */
void import_elided_samples(struct import *import);

/* import_timed.c */
void import_timings(struct import *import);
void import_traces(struct import *import);

#endif
