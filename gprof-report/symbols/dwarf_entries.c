/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decodes abbreviations, and the entries that follow them. */
#include "symbols/dwarf_entries.h"

#include "support/map.h"
#include "support/vector.h"

enum attribute_name {
    AT_NAME = 0x03,
    AT_STMT_LIST = 0x10,
    AT_LOW_PC = 0x11,
    AT_COMP_DIR = 0x1b,
    AT_ABSTRACT_ORIGIN = 0x31,
    AT_DECL_COLUMN = 0x39,
    AT_DECL_LINE = 0x3b,
    AT_EXTERNAL = 0x3f,
    AT_SPECIFICATION = 0x47,
    AT_CALL_COLUMN = 0x57,
    AT_CALL_LINE = 0x59,
    AT_LINKAGE_NAME = 0x6e,
    AT_STR_OFFSETS_BASE = 0x72,
    AT_ADDR_BASE = 0x73,
    AT_MIPS_LINKAGE_NAME = 0x2007,
};

enum { UNIT_COMPILE = 1, UNIT_PARTIAL = 3, ATTRIBUTES_MAX = 64 };

struct attribute {
    uint64_t name, form, implicit;
};

struct abbreviation {
    uint64_t tag;
    uint32_t first, count; /* attributes */
};

struct reader {
    struct dwarf_unit unit;
    struct map codes; /* abbreviations, by their code */
    VECTOR(struct abbreviation) abbreviations;
    VECTOR(struct attribute) attributes;
};

static void read_abbreviations(struct reader *reader, struct cursor in)
{
    for (uint64_t code = dwarf_uleb128(&in); code != 0; code = dwarf_uleb128(&in)) {
        struct abbreviation abbreviation = {dwarf_uleb128(&in), reader->attributes.count, 0};
        cursor_u8(&in); /* whether it has children */
        for (;; abbreviation.count++) {
            struct attribute attribute = {.name = dwarf_uleb128(&in)};
            attribute.form = dwarf_uleb128(&in);
            if (attribute.name == 0)
                break;
            if (abbreviation.count == ATTRIBUTES_MAX)
                return;
            if (attribute.form == DWARF_FORM_IMPLICIT)
                attribute.implicit = dwarf_sleb128(&in);
            VECTOR_PUSH(reader->attributes, attribute);
        }
        *map_entry(&reader->codes, code, 0) = VECTOR_PUSH(reader->abbreviations, abbreviation);
    }
}

static const char **text_field(struct dwarf_entry *entry, uint64_t name)
{
    switch (name) {
    case AT_NAME:
        return &entry->name;
    case AT_LINKAGE_NAME:
    case AT_MIPS_LINKAGE_NAME:
        return &entry->linkage_name;
    case AT_COMP_DIR:
        return &entry->directory;
    default:
        return NULL;
    }
}

static uint64_t *number_field(struct dwarf_unit *unit, struct dwarf_entry *entry, uint64_t name)
{
    switch (name) {
    case AT_LOW_PC:
        return &entry->address;
    case AT_ABSTRACT_ORIGIN:
    case AT_SPECIFICATION:
        return &entry->origin;
    case AT_DECL_LINE:
    case AT_CALL_LINE:
        return &entry->line;
    case AT_DECL_COLUMN:
    case AT_CALL_COLUMN:
        return &entry->column;
    case AT_EXTERNAL:
        return &entry->external;
    case AT_STMT_LIST:
        return &entry->line_table;
    case AT_STR_OFFSETS_BASE:
        return &unit->string_offsets_base;
    case AT_ADDR_BASE:
        return &unit->addresses_base;
    default:
        return NULL;
    }
}

static void read_attribute(struct dwarf_unit *unit, const struct attribute *attribute,
                           struct dwarf_entry *entry)
{
    const char **text = text_field(entry, attribute->name);
    if (text != NULL) {
        *text = dwarf_text(unit, attribute->form);
        return;
    }
    const uint64_t value = dwarf_number(unit, attribute->form) + attribute->implicit;
    uint64_t *number = number_field(unit, entry, attribute->name);
    if (number != NULL)
        *number = value;
}

/* Whether it is one to visit. */
static bool read_entry(struct reader *reader, struct dwarf_entry *entry)
{
    struct dwarf_unit *unit = &reader->unit;
    *entry = (struct dwarf_entry){.offset = unit->bytes.offset, .line_table = UINT64_MAX};
    const uint64_t code = dwarf_uleb128(&unit->bytes);
    const uint32_t index = code != 0 ? map_find(&reader->codes, code, 0) : NONE;
    if (index >= reader->abbreviations.count) {
        unit->bytes.overrun |= code != 0;
        return false;
    }
    const struct abbreviation *abbreviation = &reader->abbreviations.items[index];
    entry->tag = abbreviation->tag;
    const bool wanted = entry->tag == DWARF_COMPILE_UNIT || entry->tag == DWARF_SUBPROGRAM ||
                        entry->tag == DWARF_INLINED_SUBROUTINE;
    for (uint32_t i = 0; i < abbreviation->count; i++) {
        const struct attribute *attribute = &reader->attributes.items[abbreviation->first + i];
        if (wanted)
            read_attribute(unit, attribute, entry);
        else
            dwarf_number(unit, attribute->form);
    }
    return wanted && !unit->bytes.overrun;
}

/* False for a unit that holds no functions. */
static bool read_header(struct reader *reader)
{
    struct dwarf_unit *unit = &reader->unit;
    const uint8_t type = unit->version >= 5 ? cursor_u8(&unit->bytes) : UNIT_COMPILE;
    if (unit->version >= 5)
        unit->address_size = cursor_u8(&unit->bytes);
    const uint64_t abbreviations = cursor_unsigned(&unit->bytes, unit->offset_size);
    if (unit->version < 5)
        unit->address_size = cursor_u8(&unit->bytes);
    if ((type != UNIT_COMPILE && type != UNIT_PARTIAL) ||
        (unit->address_size != 4 && unit->address_size != 8))
        return false;
    read_abbreviations(reader, dwarf_seek(unit->sections->abbreviations, abbreviations));

    /* clang names a unit before it says where the unit's strings are, so look ahead. */
    const struct cursor start = unit->bytes;
    struct dwarf_entry first;
    read_entry(reader, &first);
    unit->bytes = start;
    return true;
}

void dwarf_walk(const struct dwarf_sections *sections,
                bool (*visit)(void *context, const struct dwarf_entry *entry), void *context)
{
    for (struct cursor in = sections->info; cursor_left(&in) > 0;) {
        struct reader reader = {.unit = dwarf_next_unit(sections, &in)};
        bool more = read_header(&reader);
        for (struct dwarf_entry entry; more && cursor_left(&reader.unit.bytes) > 0;)
            more = !read_entry(&reader, &entry) || visit(context, &entry);
        map_free(&reader.codes);
        VECTOR_FREE(reader.abbreviations);
        VECTOR_FREE(reader.attributes);
    }
}
