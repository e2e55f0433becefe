/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The ways in which DWARF writes a value. */
#ifndef SYMBOLS_DWARF_FORMS_H
#define SYMBOLS_DWARF_FORMS_H

#include "support/cursor.h"

struct dwarf_sections {
    struct cursor info, abbreviations, lines, strings, line_strings, string_offsets, addresses;
};

/* One unit of .debug_info or .debug_line, and what reading its values depends on. */
struct dwarf_unit {
    const struct dwarf_sections *sections;
    struct cursor bytes; /* ends with the unit; offsets are those of the section */
    uint64_t start, string_offsets_base, addresses_base;
    unsigned version, offset_size, address_size;
};

enum { DWARF_FORM_IMPLICIT = 0x21 }; /* the value is in the abbreviation */

uint64_t dwarf_uleb128(struct cursor *cursor);
uint64_t dwarf_sleb128(struct cursor *cursor); /* in two's complement */
struct cursor dwarf_seek(struct cursor section, uint64_t offset);

/* Reads a unit's length and version, and moves `section` past the unit. */
struct dwarf_unit dwarf_next_unit(const struct dwarf_sections *sections, struct cursor *section);

/* Each reads one value, and gives 0 or NULL if it is not of that kind. A reference is an offset in
 * .debug_info. An unknown form ends the unit. */
uint64_t dwarf_number(struct dwarf_unit *unit, uint64_t form);
const char *dwarf_text(struct dwarf_unit *unit, uint64_t form);

#endif
