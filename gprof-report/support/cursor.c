/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Bounds-checked reading in either byte order. */
#include "support/cursor.h"

#include <string.h>

size_t cursor_left(const struct cursor *cursor)
{
    return cursor->overrun || cursor->offset > cursor->size ? 0 : cursor->size - cursor->offset;
}

const uint8_t *cursor_bytes(struct cursor *cursor, size_t size)
{
    if (size > cursor_left(cursor))
        cursor->overrun = true;
    if (cursor->overrun || cursor->data == NULL)
        return NULL;
    cursor->offset += size;
    return cursor->data + (cursor->offset - size);
}

uint64_t cursor_unsigned(struct cursor *cursor, size_t size)
{
    const uint8_t *bytes = cursor_bytes(cursor, size);
    uint64_t value = 0;
    for (size_t i = 0; bytes != NULL && i < size; i++)
        value = value << 8 | bytes[cursor->big_endian ? i : size - 1 - i];
    return value;
}

uint8_t cursor_u8(struct cursor *cursor)
{
    return (uint8_t)cursor_unsigned(cursor, sizeof(uint8_t));
}

uint16_t cursor_u16(struct cursor *cursor)
{
    return (uint16_t)cursor_unsigned(cursor, sizeof(uint16_t));
}

uint32_t cursor_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_unsigned(cursor, sizeof(uint32_t));
}

uint64_t cursor_u64(struct cursor *cursor)
{
    return cursor_unsigned(cursor, sizeof(uint64_t));
}

const char *cursor_string(struct cursor *cursor)
{
    const size_t left = cursor_left(cursor);
    const size_t length = left ? strnlen((const char *)cursor->data + cursor->offset, left) : 0;
    return (const char *)cursor_bytes(cursor, length + 1);
}
