/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads the bounds of functions from .eh_frame, which stripping leaves in place. */
#include "symbols/dwarf_forms.h"
#include "symbols/instruction.h"
#include "symbols/readers.h"

/* DWARF's pointer encodings. */
enum { SIZE_BITS = 0x07, SIGNED = 0x08, BASE_BITS = 0x70, PC_RELATIVE = 0x10, UNREADABLE = 0xff };

static uint64_t read_encoded(struct cursor *cursor, uint8_t encoding, unsigned pointer_size)
{
    const unsigned sizes[SIZE_BITS + 1] = {pointer_size, 0, 2, 4, 8};
    const unsigned size = sizes[encoding & SIZE_BITS];
    if (size == 0)
        return dwarf_uleb128(cursor);
    const uint64_t value = cursor_unsigned(cursor, size);
    return encoding & SIGNED ? sign_extend(value, 8 * size) : value;
}

/* How the entries that share this common entry write their addresses. */
static uint8_t read_address_encoding(struct cursor *entry, unsigned pointer_size)
{
    cursor_u8(entry); /* version */
    const char *augmentation = cursor_string(entry);
    if (augmentation == NULL || augmentation[0] != 'z')
        return augmentation != NULL && augmentation[0] == '\0' ? 0 : UNREADABLE;
    for (int i = 0; i < 4; i++) /* two alignments, the return column, the augmentation's size */
        dwarf_uleb128(entry);
    for (const char *letter = augmentation + 1; *letter != '\0'; letter++) {
        if (*letter == 'R')
            return cursor_u8(entry);
        if (*letter == 'P')
            read_encoded(entry, cursor_u8(entry), pointer_size);
        if (*letter == 'L')
            cursor_u8(entry);
    }
    return 0;
}

static void read_range(struct symbol_table *table, struct cursor *entry, uint32_t encoding,
                       uint64_t section_address, unsigned pointer_size)
{
    if (encoding >= UNREADABLE || (encoding & BASE_BITS) > PC_RELATIVE)
        return;
    struct code_range range = {encoding & PC_RELATIVE ? section_address + entry->offset : 0, 0};
    range.address += read_encoded(entry, (uint8_t)encoding, pointer_size);
    range.size = read_encoded(entry, (uint8_t)encoding, pointer_size);
    if (!entry->overrun && range.size > 0 && range.size <= UINT64_MAX - range.address)
        VECTOR_PUSH(table->unwind_entries, range);
}

void read_unwind_entries(struct symbol_table *table, const struct elf_file *elf)
{
    const struct elf_section *section = elf_section_named(elf, ".eh_frame");
    if (section == NULL)
        return;
    struct map encodings = {0}; /* by the offset of their common entry */
    struct cursor cursor = elf_cursor(elf, section);
    for (;;) {
        const size_t start = cursor.offset;
        const uint32_t length = cursor_u32(&cursor);
        struct cursor entry = cursor;
        cursor_bytes(&cursor, length);
        if (cursor.overrun)
            break;
        entry.size = cursor.offset;
        const uint32_t back = cursor_u32(&entry);
        if (back == 0)
            *map_entry(&encodings, start, 0) = read_address_encoding(&entry, elf->pointer_size);
        else
            read_range(table, &entry, map_find(&encodings, start + sizeof length - back, 0),
                       section->address, elf->pointer_size);
    }
    map_free(&encodings);
    symbol_table_order_unwind_entries(table);
}
