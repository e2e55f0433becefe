/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A recording's bytes, decoded and checked, with its addresses still raw. */
#ifndef READ_RECORDING_H
#define READ_RECORDING_H

#include "format_counted.h"
#include "format_timed.h"
#include "support/file.h"
#include "support/map.h"
#include "support/vector.h"

/* Its strings point into the file's bytes, and are empty where the chunk is missing. */
struct recorded_process {
    const char *host, *executable, *directory;
    const char *arguments; /* one after another, each NUL-ended */
    uint32_t argument_count;
};

struct recorded_module {
    const char *path;
    struct format_module identity;
};

enum spent { SPENT_RUNNING, SPENT_WAITING, SPENT_IN_KERNEL };

struct recorded_sample {
    struct format_sample entry;
    enum spent spent;
};

/* A ring, whose events stay in the file's bytes. */
struct recorded_trace {
    size_t offset; /* of its chunk */
    uint64_t written, capacity;
    uint64_t first, end; /* the numbers of the events to use */
    const uint8_t *open, *events;
};

/* What was patched in one load of a module. */
struct recorded_counting {
    uint32_t module; /* its id */
    struct format_counted entry;
    uint32_t first_left_alone; /* in recording.left_alone */
};

struct recording {
    struct file file;
    struct format_header header;
    bool cut;
    struct recorded_process process;
    VECTOR(struct recorded_module) modules;
    string_list phases;
    VECTOR(struct format_ledger) ledgers;
    VECTOR(struct format_frame) frames;
    VECTOR(struct format_arc) arcs;
    VECTOR(struct recorded_sample) samples;
    VECTOR(struct recorded_sample) elided; /* the functions in the middle of elided stacks */
    VECTOR(struct format_timing) timings;
    VECTOR(struct recorded_trace) traces;
    VECTOR(struct recorded_counting) countings;
    VECTOR(struct format_left_alone) left_alone;
    VECTOR(struct format_binding) bindings;
    const char *count_request; /* the modules that --count named, or NULL */
    /* Behind recording_find. Frames are many and their ids dense, so most are found by position. */
    VECTOR(uint32_t) frame_of_id;
    struct map ids;
};

bool recording_recognize(const uint8_t *bytes, size_t size);
bool recording_parse_header(struct format_header *header, const struct file *file,
                            struct error *error);

/* Each decodes `recording->file`, the only field set. Free the recording, also after a failure. */
bool recording_parse(struct recording *recording, struct error *error);
/* For a file that is being written. Takes only the arcs and samples that an `earlier` copy has
 * too: whatever those refer to was whole before the later copy was begun. */
bool recording_parse_changing(struct recording *recording, const struct file *earlier,
                              struct error *error);
/* The header, the process and the modules alone, from as much of the file as there is. */
bool recording_parse_identity(struct recording *recording, struct error *error);

void recording_free(struct recording *recording);

/* The index of the module, phase, ledger or frame with this id. An id that an entry holds gives
 * NONE only if the recording is cut or incomplete. */
uint32_t recording_find(const struct recording *recording, enum format_kind kind, uint32_t id);
const struct recorded_module *recording_executable(const struct recording *recording); /* or NULL */

/* The ledger is 0 where there is no such event. */
struct format_event recorded_trace_event(const struct recorded_trace *trace, uint64_t number);
struct format_event recorded_trace_open_call(const struct recorded_trace *trace, uint32_t depth);

#endif
