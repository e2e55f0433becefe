/* SPDX-License-Identifier: GPL-3.0-or-later */
/* DWARF's numbers of variable length. */
#ifndef SYMBOLS_LEB128_H
#define SYMBOLS_LEB128_H

#include "support/cursor.h"

/* Also steps over a signed one. */
static inline uint64_t cursor_uleb128(struct cursor *cursor)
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

#endif
