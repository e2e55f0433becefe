/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads numbers and strings from untrusted bytes. A read past the end gives zero or NULL and sets
 * `overrun` for good, so a parser may read a whole record and test once. */
#ifndef SUPPORT_CURSOR_H
#define SUPPORT_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cursor {
    const uint8_t *data;
    size_t size;
    size_t offset; /* stays where the first failed read began */
    bool big_endian;
    bool overrun;
};

size_t cursor_left(const struct cursor *cursor);
const uint8_t *cursor_bytes(struct cursor *cursor, size_t size);
uint64_t cursor_unsigned(struct cursor *cursor, size_t size); /* of 1 to 8 bytes */
uint8_t cursor_u8(struct cursor *cursor);
uint16_t cursor_u16(struct cursor *cursor);
uint32_t cursor_u32(struct cursor *cursor);
uint64_t cursor_u64(struct cursor *cursor);
const char *cursor_string(struct cursor *cursor); /* NUL-ended */

#endif
