/* SPDX-License-Identifier: MIT */
/* Decodes little-endian and LEB128 numbers from a bounded range. After a read fails, every read
 * gives zero, so callers test `failed` once at the end. Context: hook, signal. */
#ifndef ARCPROF_UNWIND_CURSOR_H
#define ARCPROF_UNWIND_CURSOR_H

#include "unwind/memory.h"

struct cursor {
    struct memory *memory;
    uintptr_t at;
    uintptr_t end;
    bool failed;
};

static inline struct cursor cursor_open(struct memory *memory, uintptr_t start, uintptr_t size)
{
    return (struct cursor){memory, start, start + size, false};
}

static inline bool cursor_has_more(const struct cursor *cursor)
{
    return !cursor->failed && cursor->at < cursor->end;
}

static inline void cursor_skip(struct cursor *cursor, uint64_t size)
{
    if (cursor->at > cursor->end || size > cursor->end - cursor->at)
        cursor->failed = true;
    else
        cursor->at += size;
}

static inline uint8_t cursor_byte(struct cursor *cursor)
{
    const uint8_t *byte = cursor_has_more(cursor) ? memory_at(cursor->memory, cursor->at) : NULL;
    if (byte == NULL) {
        cursor->failed = true;
        return 0;
    }
    cursor->at++;
    return *byte;
}

static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
    return bits == 0 || bits >= 64 ? (int64_t)value
                                   : (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline uint64_t cursor_unsigned(struct cursor *cursor, unsigned size)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)cursor_byte(cursor) << 8 * i;
    return value;
}

static inline int64_t cursor_signed(struct cursor *cursor, unsigned size)
{
    return sign_extend(cursor_unsigned(cursor, size), 8 * size);
}

static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_byte(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return is_signed ? (uint64_t)sign_extend(value, shift + 7) : value;
    }
    cursor->failed = true;
    return 0;
}

static inline uint64_t cursor_uleb128(struct cursor *cursor)
{
    return cursor_leb128(cursor, false);
}

/* In two's complement, so that arithmetic on a damaged value wraps. */
static inline uint64_t cursor_sleb128(struct cursor *cursor)
{
    return cursor_leb128(cursor, true);
}

#endif
