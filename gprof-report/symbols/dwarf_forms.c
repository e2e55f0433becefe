/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads values by a table of their sizes and meanings. */
#include "symbols/dwarf_forms.h"

#include "support/memory.h"
#include "symbols/instruction.h"

/* A size is a number of bytes, or one of these. */
enum { SIZE_LEB = 20, SIZE_OFFSET, SIZE_ADDRESS, SIZE_TEXT };

enum meaning {
    UNKNOWN,
    NUMBER,
    PRESENT,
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
    [0x21] = {0, IGNORED},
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

uint64_t dwarf_uleb128(struct cursor *cursor)
{
    uint64_t value = 0;
    for (size_t shift = 0;; shift += 7) {
        const uint8_t byte = cursor_u8(cursor);
        if (shift < 64)
            value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
}

uint64_t dwarf_sleb128(struct cursor *cursor)
{
    const size_t start = cursor->offset;
    const uint64_t value = dwarf_uleb128(cursor);
    const size_t bits = 7 * (cursor->offset - start);
    return bits > 0 && bits < 64 ? sign_extend(value, (unsigned)bits) : value;
}

struct cursor dwarf_seek(struct cursor section, uint64_t offset)
{
    cursor_bytes(&section, offset);
    return section;
}

struct dwarf_unit dwarf_next_unit(const struct dwarf_sections *sections, struct cursor *section)
{
    struct dwarf_unit unit = {.sections = sections, .start = section->offset, .offset_size = 4};
    uint64_t length = cursor_u32(section);
    if (length == UINT32_MAX) {
        unit.offset_size = 8;
        length = cursor_u64(section);
    }
    unit.bytes = *section;
    cursor_bytes(section, length);
    unit.bytes.size = section->offset;
    unit.version = cursor_u16(&unit.bytes);
    unit.bytes.overrun |= unit.version < 2 || unit.version > 5;
    return unit;
}

static struct form form_of(uint64_t code)
{
    if (code == FORM_GNU_REF_ALT || code == FORM_GNU_STRP_ALT)
        return (struct form){SIZE_OFFSET, IGNORED};
    return code < LENGTH_OF(forms) ? forms[code] : (struct form){0, UNKNOWN};
}

static uint64_t read_raw(struct dwarf_unit *unit, struct form form)
{
    struct cursor *in = &unit->bytes;
    const unsigned size = form.size == SIZE_OFFSET    ? unit->offset_size
                          : form.size == SIZE_ADDRESS ? unit->address_size
                                                      : form.size;
    uint64_t value = 0;
    if (form.size == SIZE_TEXT)
        cursor_string(in);
    else if (form.size == SIZE_LEB)
        value = dwarf_uleb128(in);
    else if (size > sizeof value)
        cursor_bytes(in, size);
    else if (size > 0)
        value = cursor_unsigned(in, size);
    if (form.meaning == BLOCK)
        cursor_bytes(in, value);
    in->overrun |= form.meaning == UNKNOWN;
    return value;
}

static uint64_t table_entry(struct cursor section, uint64_t base, uint64_t index, unsigned size)
{
    section = dwarf_seek(section, base + index * size);
    return cursor_unsigned(&section, size);
}

uint64_t dwarf_number(struct dwarf_unit *unit, uint64_t code)
{
    const struct form form = form_of(code);
    const uint64_t value = read_raw(unit, form);
    switch (form.meaning) {
    case NUMBER:
        return value;
    case PRESENT:
        return 1;
    case UNIT_REFERENCE:
        return unit->start + value;
    case ADDRESS_INDEX:
        return table_entry(unit->sections->addresses, unit->addresses_base, value,
                           unit->address_size);
    default:
        return 0;
    }
}

const char *dwarf_text(struct dwarf_unit *unit, uint64_t code)
{
    const struct dwarf_sections *sections = unit->sections;
    const struct form form = form_of(code);
    if (form.meaning == TEXT)
        return cursor_string(&unit->bytes);
    uint64_t offset = read_raw(unit, form);
    if (form.meaning == STRING_INDEX)
        offset = table_entry(sections->string_offsets, unit->string_offsets_base, offset,
                             unit->offset_size);
    else if (form.meaning != STRING_OFFSET && form.meaning != LINE_STRING_OFFSET)
        return NULL;
    struct cursor text = dwarf_seek(
        form.meaning == LINE_STRING_OFFSET ? sections->line_strings : sections->strings, offset);
    return cursor_string(&text);
}
