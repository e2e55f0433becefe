/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns the raw addresses that readers find into the profile's functions, nodes and calls. It
 * folds clones, puts back tail-called functions, and looks up each distinct address once. */
#ifndef BUILDER_BUILDER_H
#define BUILDER_BUILDER_H

#include "format_counted.h"
#include "model/profile.h"
#include "model/read_options.h"

struct builder;
struct naming_options; /* builder/naming_options.h */

/* An address as its module was linked. `build` comes from the builder; NONE is no module. */
struct code_address {
    uint32_t build;
    uint64_t address;
};

enum frame_kind {
    FRAME_RETURN,      /* a return address */
    FRAME_INTERRUPTED, /* the pc of a sample, or the one under a signal frame */
    FRAME_SIGNAL,      /* the trampoline that a signal handler returns to */
    FRAME_OPENMP_BODY, /* as FORMAT_FRAME_OPENMP_BODY */
    FRAME_ELIDED,      /* no place: any number of frames that were not recorded */
};

enum call_kind {
    CALL_MCOUNT,  /* as enum format_arc_kind */
    CALL_ENTER,   /* as enum format_arc_kind */
    CALL_INLINED, /* as enum format_arc_kind */
    CALL_LIBRARY, /* as enum format_arc_kind */
    CALL_GMON,    /* the caller is only somewhere near the call, as a gmon.out gives it */
};

struct recorded_call {
    struct code_address caller, callee; /* a caller of {NONE, 0} is unknown */
    enum call_kind kind;
    uint32_t ledger;  /* tells threads and phases apart, even where the owner does not */
    struct call call; /* its owner, count and order */
};

/* Where a slot of the GOT led. */
struct binding {
    struct code_address slot, target;
    bool repeats; /* to a PLT entry, which counted the same calls */
};

struct recorded_calls {
    VECTOR(struct recorded_call) arcs;
    VECTOR(struct binding) bindings;
    bool in_step; /* the process had ended, so all the counts are of one moment */
};

struct builder *builder_create(struct profile *profile, const struct naming_options *options,
                               const struct read_options *read);
/* Those given, with the ones that they depend on. */
const struct read_options *builder_read_options(const struct builder *builder);

/* A file that the user named. It stands in for a recorded module with the same identity. */
void builder_offer_file(struct builder *builder, const char *path);

/* A module of a recording. Give all of a recording's modules before its frames and calls, which
 * may lead through any of them. A file that is missing or has changed gives offsets and a note,
 * unless a copy is kept under `data_directory`, which may be NULL. */
uint32_t builder_recorded_build(struct builder *builder, const char *path,
                                const struct format_module *identity, const char *data_directory);
/* A file taken on trust, for a gmon.out. NONE, with an error, if it cannot serve. */
uint32_t builder_named_build(struct builder *builder, const char *path, struct error *error);
uint32_t builder_module(const struct builder *builder, uint32_t build); /* in profile.modules */

/* From the start of the lowest loaded segment to the end of the highest code, exclusive. */
void builder_text_range(const struct builder *builder, uint32_t build, uint64_t *low,
                        uint64_t *high);
/* The next address above `at` where a function, or a gap between functions, ends; or UINT64_MAX.
 * `in_function` tells which of the two `at` lies in. Adds nothing to the profile. */
uint64_t builder_span_end(struct builder *builder, struct code_address at, bool *in_function);

/* Extends a stack by one frame, outermost first. `parent` and the result are the builder's own
 * ids, not nodes; NONE is the empty stack. */
uint32_t builder_frame(struct builder *builder, uint32_t parent, struct code_address at,
                       enum frame_kind kind);
uint32_t builder_synthetic_frame(struct builder *builder, const char *name); /* NAME_PROFILER... */
/* `sample->node` is a result of the two functions above. */
void builder_add_sample(struct builder *builder, const struct sample *sample);
/* After a process's last sample: adds those of OpenMP workers, under their regions' callers. */
void builder_place_workers(struct builder *builder);

/* For each recording, before its frames: begin it, say what was patched in each load of each of
 * its modules (all zeros for nothing), and then give all its calls at once. */
void builder_begin_recording(struct builder *builder);
void builder_add_counting(struct builder *builder, uint32_t build,
                          const struct format_counted *counted,
                          const struct format_left_alone *left_alone);
void builder_add_calls(struct builder *builder, const struct recorded_calls *calls);

/* Takes the owner, count and order from `call`. A caller of {NONE, 0} is unknown. */
void builder_add_call(struct builder *builder, struct code_address caller,
                      struct code_address callee, enum call_kind kind, const struct call *call);
/* The same for time mode; sets the timing's caller and callee. */
void builder_add_timing(struct builder *builder, struct code_address caller,
                        struct code_address callee, enum call_kind kind, struct timing *timing);

uint32_t builder_location(struct builder *builder, struct code_address at);
/* The function whose address -finstrument-functions passed to a hook, perhaps a PLT entry. */
uint32_t builder_entered_function(struct builder *builder, struct code_address at);

/* Completes the profile, and frees the builder. */
void builder_finish(struct builder *builder);

#endif
