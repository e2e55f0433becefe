/* SPDX-License-Identifier: MIT */
/* Executable memory for stubs, within reach of the module that uses them, and what each part of a
 * stub stands for. Context: signal, unless stated; what changes anything needs the patch lock. */
#ifndef ARCPROF_PATCH_X86_64_STUB_MEMORY_H
#define ARCPROF_PATCH_X86_64_STUB_MEMORY_H

#include "modules/modules.h"

enum {
    STUB_SIZE_LIMIT = 4096, /* these four are for one stub of hot arcs */
    STUB_SPAN_LIMIT = 256,
    STUB_COUNTER_LIMIT = 16,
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
    uint32_t next_counter; /* for hot arcs: an unused index in thread.stub_counters */
    void *notes;           /* memory that lasts as long as the stubs */
    bool failed;           /* something could not be written, so the code must not run */
};

/* Begins one stub of hot arcs, for code in `load`. */
bool stub_memory_begin_hot(const struct load *load, struct code *code);

/* Begins an area of its own for the entries of the module that lies in `module`. Its notes are
 * zeroed. */
bool stub_memory_begin_area(const struct load *load, struct system_range module, size_t size,
                            size_t span_limit, size_t notes_size, struct code *code);

/* Keeps the code. False if it has failed; its room is then used again, but not its counters. */
bool stub_memory_finish(const struct code *code);

/* Makes all that was written ready to run, and no longer writable. */
bool stub_memory_protect(void);

/* The notes of the entries of the module at `address`, or NULL. Context: hook. */
void *stub_memory_notes_of(uintptr_t address);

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
