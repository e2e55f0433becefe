/* SPDX-License-Identifier: MIT */
/* Finds and parses the entries of .eh_frame, trusting nothing in them. Context: hook, signal. */
#ifndef ARCPROF_UNWIND_EH_FRAME_H
#define ARCPROF_UNWIND_EH_FRAME_H

#include "unwind/cursor.h"

enum { EH_OMITTED = 0xff }; /* the encoding of a pointer that is left out */

/* One row of the search table in .eh_frame_hdr. Both are relative to the index's base. */
struct eh_index_row {
    int32_t function;
    int32_t entry;
};

struct eh_index {
    uintptr_t base;
    uintptr_t rows; /* sorted by function */
    uint32_t count;
};

/* A frame description entry, with what its common entry says. */
struct eh_entry {
    struct address_range code;
    struct address_range common_program;
    struct address_range program;
    struct address_range augmentation;
    uint64_t code_alignment;
    uint64_t data_alignment; /* in two's complement */
    uint64_t return_column;
    uint8_t pointer_encoding;
    uint8_t handlers_encoding;
    bool has_augmentation_data;
    bool is_signal_frame;
};

/* Reads the .eh_frame_hdr at `header`. */
bool eh_index_open(struct memory *memory, uintptr_t header, struct eh_index *index);

/* Finds the entry that covers `pc`. */
bool eh_index_find(struct memory *memory, const struct eh_index *index, uintptr_t pc,
                   struct eh_entry *entry);

/* Parses the record at `address`. Fails for a common entry. */
bool eh_entry_parse(struct memory *memory, uintptr_t address, struct eh_entry *entry);

/* Finds the entry's table of exception handlers (its LSDA), which is 0 if it has none. */
bool eh_entry_handlers(struct memory *memory, const struct eh_entry *entry, uintptr_t *table);

/* Reads a pointer in a DW_EH_PE encoding that is absolute or relative to its own address. */
uintptr_t eh_read_pointer(struct cursor *cursor, uint8_t encoding);

#endif
