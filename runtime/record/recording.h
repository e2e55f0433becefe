/* SPDX-License-Identifier: MIT */
/* This process's recording: its header, and the chunks that everything else is stored in. */
#ifndef ARCPROF_RECORD_RECORDING_H
#define ARCPROF_RECORD_RECORDING_H

#include "base/lock.h"
#include "format.h"
#include "record/storage.h"

/* Part of the process's state, so a forked child starts without one. */
struct recording {
    struct format_header *header; /* NULL until there is something to record */
    struct lock lock;
    bool has_measurements;               /* any chunk from recording_add_chunk */
    uint32_t next_id[FORMAT_FRAMES + 1]; /* for the kinds whose entries have ids */
    struct storage storage;
};

/* What each header says about the clocks that measure. Call it before the first is made.
 * Context: signal. */
void recording_describe_clocks(enum format_clock clock, uint64_t period, uint64_t ticks_per_second);

/* The header, made along with the file if need be. NULL if there is no memory. Context: signal. */
struct format_header *recording_header(void);

/* A zeroed chunk with at least `size` bytes after its header, or NULL. Readers skip it until it is
 * published. Context: signal. */
struct format_chunk *recording_add_chunk(size_t size);

/* Context: signal. */
void recording_publish(struct format_chunk *chunk, enum format_kind kind, uint32_t id_or_count);

/* Adds and publishes a chunk that describes the program, and measures nothing: a process that has
 * only such chunks is still idle. Context: signal. */
bool recording_describe(enum format_kind kind, uint32_t id, const void *contents, size_t size);

/* Calls `visit` for each published chunk of a kind. Context: signal. */
void recording_visit(enum format_kind kind, void (*visit)(const struct format_chunk *, void *),
                     void *argument);

/* Context: hook, where it has no effect before there is a recording. */
void recording_count_loss(enum format_loss loss, uint64_t count);

/* Sets a flag in this recording, and in those of children forked later. Context: hook. */
void recording_set_flag(enum format_flag flag);

/* Keeps the recording able to grow once the file cannot be opened. Context: signal. */
void recording_reserve(void);

/* Says how the image ends, and saves what the file does not hold yet. A descendant that has
 * recorded nothing gives up its file for an entry in one that the run shares. FORMAT_STATE_OPEN
 * takes all that back, after an exec that failed. Context: signal. */
void recording_mark(enum format_state state, int status);

#endif
