/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decodes abbreviations and attribute forms. */
#include "symbols/dwarf_entries.h"

#include "support/map.h"
#include "support/memory.h"
#include "support/vector.h"
#include "symbols/leb128.h"

enum attribute_name {
    AT_NAME = 0x03,
    AT_LOW_PC = 0x11,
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

/* A size is a number of bytes, or one of these. */
enum { SIZE_LEB = 20, SIZE_OFFSET, SIZE_ADDRESS, SIZE_TEXT };

enum meaning {
    UNKNOWN,
    NUMBER,
    PRESENT,
    IMPLICIT,
    IGNORED,
    BLOCK, /* the value is the size of what follows */
    UNIT_REFERENCE,
    TEXT,
    STRING_OFFSET,
    LINE_STRING_OFFSET,
    STRING_INDEX,
    ADDRESS_INDEX,
};

struct form {
    uint8_t size;
    enum meaning meaning;
};

/* By the standard's DW_FORM_ codes. */
static const struct form forms[] = {
    [0x01] = {SIZE_ADDRESS, NUMBER},
    [0x03] = {2, BLOCK},
    [0x04] = {4, BLOCK},
    [0x05] = {2, NUMBER},
    [0x06] = {4, NUMBER},
    [0x07] = {8, NUMBER},
    [0x08] = {SIZE_TEXT, TEXT},
    [0x09] = {SIZE_LEB, BLOCK},
    [0x0a] = {1, BLOCK},
    [0x0b] = {1, NUMBER},
    [0x0c] = {1, NUMBER},
    [0x0d] = {SIZE_LEB, NUMBER},
    [0x0e] = {SIZE_OFFSET, STRING_OFFSET},
    [0x0f] = {SIZE_LEB, NUMBER},
    [0x10] = {SIZE_OFFSET, NUMBER},
    [0x11] = {1, UNIT_REFERENCE},
    [0x12] = {2, UNIT_REFERENCE},
    [0x13] = {4, UNIT_REFERENCE},
    [0x14] = {8, UNIT_REFERENCE},
    [0x15] = {SIZE_LEB, UNIT_REFERENCE},
    [0x17] = {SIZE_OFFSET, NUMBER},
    [0x18] = {SIZE_LEB, BLOCK},
    [0x19] = {0, PRESENT},
    [0x1a] = {SIZE_LEB, STRING_INDEX},
    [0x1b] = {SIZE_LEB, ADDRESS_INDEX},
    [0x1c] = {4, IGNORED},
    [0x1d] = {SIZE_OFFSET, IGNORED},
    [0x1e] = {16, IGNORED},
    [0x1f] = {SIZE_OFFSET, LINE_STRING_OFFSET},
    [0x20] = {8, IGNORED},
    [0x21] = {0, IMPLICIT},
    [0x22] = {SIZE_LEB, IGNORED},
    [0x23] = {SIZE_LEB, IGNORED},
    [0x24] = {8, IGNORED},
    [0x25] = {1, STRING_INDEX},
    [0x26] = {2, STRING_INDEX},
    [0x27] = {3, STRING_INDEX},
    [0x28] = {4, STRING_INDEX},
    [0x29] = {1, ADDRESS_INDEX},
    [0x2a] = {2, ADDRESS_INDEX},
    [0x2b] = {3, ADDRESS_INDEX},
    [0x2c] = {4, ADDRESS_INDEX},
};

/* These two lead into the file that dwz shares between modules. */
enum { FORM_GNU_REF_ALT = 0x1f20, FORM_GNU_STRP_ALT = 0x1f21 };
enum { UNIT_COMPILE = 1, UNIT_PARTIAL = 3, ATTRIBUTES_MAX = 64 };

struct attribute {
    uint64_t name, implicit;
    struct form form;
};

struct abbreviation {
    uint64_t tag;
    uint32_t first, count; /* attributes */
};

struct unit {
    const struct dwarf_sections *sections;
    struct cursor entries;
    uint64_t start, string_offsets_base, addresses_base;
    unsigned offset_size, address_size;
    struct map codes; /* abbreviations, by their code */
    VECTOR(struct abbreviation) abbreviations;
    VECTOR(struct attribute) attributes;
};

struct value {
    uint64_t number;
    const char *text;
};

static struct form form_of(uint64_t code)
{
    if (code == FORM_GNU_REF_ALT || code == FORM_GNU_STRP_ALT)
        return (struct form){SIZE_OFFSET, IGNORED};
    return code < LENGTH_OF(forms) ? forms[code] : (struct form){0, UNKNOWN};
}

static struct cursor seek(struct cursor section, uint64_t offset)
{
    cursor_bytes(&section, offset);
    return section;
}

static void read_abbreviations(struct unit *unit, struct cursor in)
{
    for (uint64_t code = cursor_uleb128(&in); code != 0; code = cursor_uleb128(&in)) {
        struct abbreviation abbreviation = {cursor_uleb128(&in), unit->attributes.count, 0};
        cursor_u8(&in); /* whether it has children */
        for (;; abbreviation.count++) {
            struct attribute attribute = {.name = cursor_uleb128(&in)};
            attribute.form = form_of(cursor_uleb128(&in));
            if (attribute.name == 0)
                break;
            if (abbreviation.count == ATTRIBUTES_MAX)
                return;
            if (attribute.form.meaning == IMPLICIT)
                attribute.implicit = cursor_uleb128(&in);
            VECTOR_PUSH(unit->attributes, attribute);
        }
        *map_entry(&unit->codes, code, 0) = VECTOR_PUSH(unit->abbreviations, abbreviation);
    }
}

static struct value read_value(struct unit *unit, const struct attribute *attribute)
{
    struct cursor *in = &unit->entries;
    const unsigned size = attribute->form.size == SIZE_OFFSET    ? unit->offset_size
                          : attribute->form.size == SIZE_ADDRESS ? unit->address_size
                                                                 : attribute->form.size;
    struct value value = {.number = attribute->implicit};
    if (size == SIZE_TEXT)
        value.text = cursor_string(in);
    else if (size == SIZE_LEB)
        value.number = cursor_uleb128(in);
    else if (size > sizeof value.number)
        cursor_bytes(in, size);
    else if (size > 0)
        value.number = cursor_unsigned(in, size);
    if (attribute->form.meaning == BLOCK)
        cursor_bytes(in, value.number);
    in->overrun |= attribute->form.meaning == UNKNOWN;
    return value;
}

static uint64_t table_entry(struct cursor section, uint64_t base, uint64_t index, unsigned size)
{
    section = seek(section, base + index * size);
    return cursor_unsigned(&section, size);
}

static const char *text_of(const struct unit *unit, enum meaning meaning, struct value value)
{
    const struct dwarf_sections *sections = unit->sections;
    if (meaning == STRING_INDEX)
        value.number = table_entry(sections->string_offsets, unit->string_offsets_base,
                                   value.number, unit->offset_size);
    else if (meaning != STRING_OFFSET && meaning != LINE_STRING_OFFSET)
        return value.text;
    struct cursor text = seek(
        meaning == LINE_STRING_OFFSET ? sections->line_strings : sections->strings, value.number);
    return cursor_string(&text);
}

static void store(struct unit *unit, const struct attribute *attribute, struct value value,
                  struct dwarf_entry *entry)
{
    const enum meaning meaning = attribute->form.meaning;
    switch (meaning == IGNORED ? 0 : attribute->name) {
    case AT_NAME:
        entry->name = text_of(unit, meaning, value);
        break;
    case AT_LINKAGE_NAME:
    case AT_MIPS_LINKAGE_NAME:
        entry->linkage_name = text_of(unit, meaning, value);
        break;
    case AT_LOW_PC:
        entry->address = meaning != ADDRESS_INDEX
                             ? value.number
                             : table_entry(unit->sections->addresses, unit->addresses_base,
                                           value.number, unit->address_size);
        break;
    case AT_ABSTRACT_ORIGIN:
    case AT_SPECIFICATION:
        entry->origin = value.number + (meaning == UNIT_REFERENCE ? unit->start : 0);
        break;
    case AT_DECL_LINE:
    case AT_CALL_LINE:
        entry->line = value.number;
        break;
    case AT_DECL_COLUMN:
    case AT_CALL_COLUMN:
        entry->column = value.number;
        break;
    case AT_EXTERNAL:
        entry->external = meaning == PRESENT || value.number != 0;
        break;
    case AT_STR_OFFSETS_BASE:
        unit->string_offsets_base = value.number;
        break;
    case AT_ADDR_BASE:
        unit->addresses_base = value.number;
        break;
    default:
        break;
    }
}

/* Whether it is one to visit. */
static bool read_entry(struct unit *unit, struct dwarf_entry *entry)
{
    *entry = (struct dwarf_entry){.offset = unit->entries.offset};
    const uint64_t code = cursor_uleb128(&unit->entries);
    const uint32_t index = map_find(&unit->codes, code, 0);
    if (index == NONE) {
        unit->entries.overrun |= code != 0;
        return false;
    }
    const struct abbreviation *abbreviation = &unit->abbreviations.items[index];
    entry->tag = abbreviation->tag;
    const bool wanted = entry->tag == DWARF_COMPILE_UNIT || entry->tag == DWARF_SUBPROGRAM ||
                        entry->tag == DWARF_INLINED_SUBROUTINE;
    for (uint32_t i = 0; i < abbreviation->count; i++) {
        const struct attribute *attribute = &unit->attributes.items[abbreviation->first + i];
        const struct value value = read_value(unit, attribute);
        if (wanted)
            store(unit, attribute, value, entry);
    }
    return wanted && !unit->entries.overrun;
}

/* False for a unit that holds no functions. */
static bool read_header(struct unit *unit)
{
    struct cursor *in = &unit->entries;
    const uint16_t version = cursor_u16(in);
    const uint8_t type = version >= 5 ? cursor_u8(in) : UNIT_COMPILE;
    if (version >= 5)
        unit->address_size = cursor_u8(in);
    const uint64_t abbreviations = cursor_unsigned(in, unit->offset_size);
    if (version < 5)
        unit->address_size = cursor_u8(in);
    if (version < 2 || version > 5 || (type != UNIT_COMPILE && type != UNIT_PARTIAL) ||
        (unit->address_size != 4 && unit->address_size != 8))
        return false;
    read_abbreviations(unit, seek(unit->sections->abbreviations, abbreviations));
    return true;
}

/* clang names a unit before it says where the unit's strings are, so read that entry twice. */
static void find_bases(struct unit *unit)
{
    const struct cursor start = unit->entries;
    struct dwarf_entry entry;
    read_entry(unit, &entry);
    unit->entries = start;
}

void dwarf_walk(const struct dwarf_sections *sections,
                void (*visit)(void *context, const struct dwarf_entry *entry), void *context)
{
    for (struct cursor in = sections->info; cursor_left(&in) > 0;) {
        struct unit unit = {.sections = sections, .start = in.offset, .offset_size = 4};
        uint64_t length = cursor_u32(&in);
        if (length == UINT32_MAX) {
            unit.offset_size = 8;
            length = cursor_u64(&in);
        }
        unit.entries = in;
        cursor_bytes(&in, length);
        unit.entries.size = in.offset;
        if (!read_header(&unit))
            continue;
        find_bases(&unit);
        for (struct dwarf_entry entry; cursor_left(&unit.entries) > 0;)
            if (read_entry(&unit, &entry))
                visit(context, &entry);
        map_free(&unit.codes);
        VECTOR_FREE(unit.abbreviations);
        VECTOR_FREE(unit.attributes);
    }
}
