/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Walks the entries of .debug_info, versions 2 to 5, for the few attributes that name functions. */
#ifndef SYMBOLS_DWARF_ENTRIES_H
#define SYMBOLS_DWARF_ENTRIES_H

#include "symbols/dwarf_forms.h"

enum dwarf_tag {
    DWARF_COMPILE_UNIT = 0x11,
    DWARF_INLINED_SUBROUTINE = 0x1d,
    DWARF_SUBPROGRAM = 0x2e,
};

/* What it lacks is zero. */
struct dwarf_entry {
    uint64_t tag;
    uint64_t offset; /* in .debug_info */
    uint64_t origin; /* the offset of the entry that it is an instance or the definition of */
    uint64_t address;
    uint64_t line, column; /* of its declaration; for an inlined copy, of the call */
    const char *name, *linkage_name;
    uint64_t external;
    const char *directory; /* that a unit was compiled in */
    uint64_t line_table;   /* a unit's offset in .debug_line, or UINT64_MAX */
};

/* Visits entries with the tags above. It leaves a unit when `visit` returns false, or at the first
 * thing that it cannot read. */
void dwarf_walk(const struct dwarf_sections *sections,
                bool (*visit)(void *context, const struct dwarf_entry *entry), void *context);

#endif
