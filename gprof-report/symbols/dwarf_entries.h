/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Walks the entries of .debug_info, versions 2 to 5, for the few attributes that name functions. */
#ifndef SYMBOLS_DWARF_ENTRIES_H
#define SYMBOLS_DWARF_ENTRIES_H

#include "support/cursor.h"

enum dwarf_tag {
    DWARF_COMPILE_UNIT = 0x11,
    DWARF_INLINED_SUBROUTINE = 0x1d,
    DWARF_SUBPROGRAM = 0x2e,
};

struct dwarf_sections {
    struct cursor info, abbreviations, strings, line_strings, string_offsets, addresses;
};

/* What it lacks is zero. */
struct dwarf_entry {
    uint64_t tag;
    uint64_t offset; /* in .debug_info */
    uint64_t origin; /* the offset of the entry that it is an instance or the definition of */
    uint64_t address;
    uint64_t line, column; /* of its declaration; for an inlined copy, of the call */
    const char *name, *linkage_name;
    bool external;
};

/* Visits entries with the tags above. It leaves a unit at the first thing that it cannot read. */
void dwarf_walk(const struct dwarf_sections *sections,
                void (*visit)(void *context, const struct dwarf_entry *entry), void *context);

#endif
