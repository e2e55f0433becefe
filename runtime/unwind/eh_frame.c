/* SPDX-License-Identifier: MIT */
/* The records of .eh_frame and the search table of .eh_frame_hdr. */
#include "unwind/eh_frame.h"

enum {
    PE_WORD = 0x00,
    PE_ULEB128 = 0x01,
    PE_UDATA2 = 0x02,
    PE_UDATA4 = 0x03,
    PE_UDATA8 = 0x04,
    PE_SLEB128 = 0x09,
    PE_SDATA2 = 0x0a,
    PE_SDATA4 = 0x0b,
    PE_SDATA8 = 0x0c,
    PE_FORMAT_MASK = 0x0f,
    PE_PC_RELATIVE = 0x10,
    PE_DATA_RELATIVE = 0x30,
};

enum {
    RECORD_SIZE_MAX = 1 << 20, /* bounds the time that one record can take */
    AUGMENTATION_MAX = 8,
    HEADER_SIZE_MAX = 24,
};

static uint64_t read_number(struct cursor *cursor, uint8_t encoding)
{
    switch (encoding & PE_FORMAT_MASK) {
    case PE_WORD:
    case PE_UDATA8:
    case PE_SDATA8:
        return cursor_unsigned(cursor, 8);
    case PE_ULEB128:
        return cursor_uleb128(cursor);
    case PE_SLEB128:
        return cursor_sleb128(cursor);
    case PE_UDATA2:
        return cursor_unsigned(cursor, 2);
    case PE_UDATA4:
        return cursor_unsigned(cursor, 4);
    case PE_SDATA2:
        return (uint64_t)cursor_signed(cursor, 2);
    case PE_SDATA4:
        return (uint64_t)cursor_signed(cursor, 4);
    default:
        cursor->failed = true;
        return 0;
    }
}

uintptr_t eh_read_pointer(struct cursor *cursor, uint8_t encoding)
{
    unsigned relation = encoding & ~PE_FORMAT_MASK;
    uintptr_t base = relation == PE_PC_RELATIVE ? cursor->at : 0;
    if (relation != 0 && relation != PE_PC_RELATIVE)
        cursor->failed = true;
    return base + read_number(cursor, encoding);
}

/* A cursor over what follows the record's length. */
static struct cursor open_record(struct memory *memory, uintptr_t address)
{
    struct cursor cursor = cursor_open(memory, address, 4);
    uint64_t size = cursor_unsigned(&cursor, 4);
    cursor.end += size;
    cursor.failed |= size > RECORD_SIZE_MAX;
    return cursor;
}

static struct address_range rest_of(const struct cursor *cursor)
{
    return (struct address_range){cursor->at, cursor->end - cursor->at};
}

/* Each letter after the 'z' may have an operand in the augmentation data. */
static bool parse_augmentation(struct cursor *cursor, const char *letters, size_t count,
                               struct eh_entry *entry)
{
    uint64_t size = cursor_uleb128(cursor);
    struct cursor data = cursor_open(cursor->memory, cursor->at, size);
    cursor_skip(cursor, size);
    for (size_t i = 1; i < count && !cursor->failed; i++) {
        switch (letters[i]) {
        case 'R':
            entry->pointer_encoding = cursor_byte(&data);
            break;
        case 'P': /* the personality routine */
            read_number(&data, cursor_byte(&data));
            break;
        case 'L':
            entry->handlers_encoding = cursor_byte(&data);
            break;
        case 'S':
            entry->is_signal_frame = true;
            break;
        case 'B': /* aarch64: signed with the B key */
        case 'G': /* aarch64: a tagged stack */
            break;
        default:
            return false;
        }
    }
    return !data.failed;
}

static bool parse_common(struct memory *memory, uintptr_t address, struct eh_entry *entry)
{
    struct cursor cursor = open_record(memory, address);
    uint64_t id = cursor_unsigned(&cursor, 4);
    uint8_t version = cursor_byte(&cursor);
    if (id != 0 || (version != 1 && version != 3 && version != 4))
        return false;

    char letters[AUGMENTATION_MAX];
    size_t count = 0;
    while ((letters[count] = (char)cursor_byte(&cursor)) != '\0')
        if (++count == AUGMENTATION_MAX)
            return false;
    if (version == 4)
        cursor_skip(&cursor, 2); /* the sizes of an address and a segment */

    entry->code_alignment = cursor_uleb128(&cursor);
    entry->data_alignment = cursor_sleb128(&cursor);
    entry->return_column = version == 1 ? cursor_byte(&cursor) : cursor_uleb128(&cursor);
    entry->pointer_encoding = PE_WORD;
    entry->handlers_encoding = EH_OMITTED;
    entry->is_signal_frame = false;
    entry->has_augmentation_data = count > 0;
    if (count > 0 && (letters[0] != 'z' || !parse_augmentation(&cursor, letters, count, entry)))
        return false;
    entry->common_program = rest_of(&cursor);
    return !cursor.failed;
}

bool eh_entry_parse(struct memory *memory, uintptr_t address, struct eh_entry *entry)
{
    struct cursor cursor = open_record(memory, address);
    uintptr_t field = cursor.at;
    uint64_t distance = cursor_unsigned(&cursor, 4);
    if (cursor.failed || distance == 0 || !parse_common(memory, field - distance, entry))
        return false;
    entry->code.start = eh_read_pointer(&cursor, entry->pointer_encoding);
    entry->code.size = read_number(&cursor, entry->pointer_encoding);
    entry->augmentation.size = entry->has_augmentation_data ? cursor_uleb128(&cursor) : 0;
    entry->augmentation.start = cursor.at;
    cursor_skip(&cursor, entry->augmentation.size);
    entry->program = rest_of(&cursor);
    return !cursor.failed;
}

bool eh_entry_handlers(struct memory *memory, const struct eh_entry *entry, uintptr_t *table)
{
    *table = 0;
    if (entry->handlers_encoding == EH_OMITTED)
        return true;
    struct cursor cursor = cursor_open(memory, entry->augmentation.start, entry->augmentation.size);
    struct cursor raw = cursor;
    if (read_number(&raw, entry->handlers_encoding) != 0)
        *table = eh_read_pointer(&cursor, entry->handlers_encoding);
    return !cursor.failed && !raw.failed;
}

bool eh_index_open(struct memory *memory, uintptr_t header, struct eh_index *index)
{
    struct cursor cursor = cursor_open(memory, header, HEADER_SIZE_MAX);
    uint8_t version = cursor_byte(&cursor);
    uint8_t section_encoding = cursor_byte(&cursor);
    uint8_t count_encoding = cursor_byte(&cursor);
    uint8_t row_encoding = cursor_byte(&cursor);
    if (version != 1 || row_encoding != (PE_DATA_RELATIVE | PE_SDATA4))
        return false;
    read_number(&cursor, section_encoding);
    index->count = (uint32_t)read_number(&cursor, count_encoding);
    index->base = header;
    index->rows = cursor.at;
    return !cursor.failed;
}

static bool read_row(struct memory *memory, const struct eh_index *index, uint32_t row,
                     size_t field, uintptr_t *address)
{
    uintptr_t at = index->rows + row * sizeof(struct eh_index_row) + field;
    struct cursor cursor = cursor_open(memory, at, 4);
    *address = index->base + (uintptr_t)cursor_signed(&cursor, 4);
    return !cursor.failed;
}

bool eh_index_find(struct memory *memory, const struct eh_index *index, uintptr_t pc,
                   struct eh_entry *entry)
{
    uint32_t low = 0;
    uint32_t high = index->count;
    uintptr_t address;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (!read_row(memory, index, middle, offsetof(struct eh_index_row, function), &address))
            return false;
        if (address <= pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 &&
           read_row(memory, index, low - 1, offsetof(struct eh_index_row, entry), &address) &&
           eh_entry_parse(memory, address, entry) && address_range_has(entry->code, pc);
}
