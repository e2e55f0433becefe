/* SPDX-License-Identifier: MIT */
/* Executable memory for stubs, within reach of the module that uses them, and what each part of a
 * stub stands for. Context: signal, unless stated; what changes anything needs the patch lock. */
#ifndef ARCPROF_PATCH_X86_64_STUB_MEMORY_H
#define ARCPROF_PATCH_X86_64_STUB_MEMORY_H

#include "modules/modules.h"

enum {
    STUB_SIZE_LIMIT = 2048, /* these three are for the stub of a hot arc */
    STUB_SPAN_LIMIT = 128,
    STUB_NOTES_SIZE = 256,
    STUB_FRAME_SIZE = 128,
};

/* A part of a stub, up to the next span. */
struct stub_span {
    uintptr_t origin;          /* the program's pc at its start */
    const struct entry *entry; /* whose calls it counts, or NULL */
    uint32_t offset;           /* in the area */
    bool counting; /* the program stays at `origin` throughout; else this repeats its code */
};

/* Stubs that are being written. */
struct code {
    struct stub_area *area;
    uint8_t *bytes; /* the area's */
    size_t size;
    struct stub_span *spans;
    uint32_t span_count;
    uint32_t counter; /* for a hot arc: an unused index in thread.stub_counters */
    void *notes;      /* zeroed memory that lasts as long as the stubs */
    bool failed;      /* something could not be written, so the code must not run */
};

/* Begins the stub of one hot arc, for code in `load`. */
bool stub_memory_begin_hot(const struct load *load, struct code *code);

/* Begins an area of its own for a module's entries. */
bool stub_memory_begin_area(const struct load *load, size_t size, size_t span_limit,
                            size_t notes_size, struct code *code);

/* Makes the code ready to run. False if it has failed, and then its room is free again. */
bool stub_memory_finish(const struct code *code);

/* Frees an area from stub_memory_begin_area, to which nothing leads. */
void stub_memory_drop(const struct code *code);

/* Frees the stubs of the code in a range. */
void stub_memory_release(uintptr_t start, uintptr_t end);

struct stub_place {
    const struct stub_span *span;
    uintptr_t start, end; /* of the span */
    uint8_t *frame;       /* STUB_FRAME_SIZE bytes, for an unwind entry that describes it */
};

/* False if `pc` is in no stub. Context: hook. */
bool stub_memory_find(uintptr_t pc, struct stub_place *place);

#endif
