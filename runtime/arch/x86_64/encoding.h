/* SPDX-License-Identifier: MIT */
/* Splits an x86-64 instruction into its fields. Context: signal. */
#ifndef ARCPROF_ARCH_ENCODING_H
#define ARCPROF_ARCH_ENCODING_H

#include "unwind/cursor.h"

enum {
    X86_LENGTH_MAX = 15,
    X86_RSP = 4,
    X86_RBP = 5,

    X86_NO_BASE = 16,
    X86_RIP = 17
};

struct x86_fields {
    unsigned map; /* 0 for one-byte opcodes, then 0f, 0f38 and 0f3a */
    uint8_t opcode;
    uint8_t rex;
    bool short_operand;
    bool moves_address; /* by a segment, or by cutting it to 32 bits */
    bool is_vector;     /* VEX or EVEX, whose bits for the upper registers are not decoded */
    bool is_memory;
    unsigned reg;
    unsigned base; /* the other register, or the base of a memory operand without an index */
    int64_t displacement;
    int64_t immediate;
};

/* What follows each opcode: nothing (.), a ModRM operand (m), an immediate of 1 byte (b), of 2 or
 * 4 (z) or of up to 8 (q), ModRM and an immediate (B, Z), or something we do not follow (?). */
static inline char x86_operand_form(const struct x86_fields *fields)
{
    static const char one_byte[] = "mmmmbz??mmmmbz??mmmmbz??mmmmbz??"
                                   "mmmmbz??mmmmbz??mmmmbz??mmmmbz??"
                                   "????????????????................"
                                   "???m????zZbB????bbbbbbbbbbbbbbbb"
                                   "BZ?Bmmmmmmmmmmmm..........?.??.."
                                   "????....bz......bbbbbbbbqqqqqqqq"
                                   "BB?.??BZ?.??????mmmm???.mmmmmmmm"
                                   "bbbb????zz?b?????????.mm..??..mm";
    static const char two_byte[] = "mm???.???????m??mmmmmmmmmmmmmmmm"
                                   "????????mmmmmmmm?.??????????????"
                                   "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmmBBBBmmm.mmmmmmmm"
                                   "zzzzzzzzzzzzzzzzmmmmmmmmmmmmmmmm"
                                   "??.mBm?????mBmmmmmmmmmmmm?Bmmmmm"
                                   "mmBmBBBm........mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm?";
    switch (fields->map) {
    case 0:
        return one_byte[fields->opcode];
    case 1:
        return two_byte[fields->opcode];
    case 2:
        return 'm';
    case 3:
        return 'B';
    default:
        return '?';
    }
}

static inline bool x86_is_prefix(uint8_t byte)
{
    return (byte & 0xe7) == 0x26 || (byte & 0xfc) == 0x64 || byte == 0xf0 || (byte & 0xfe) == 0xf2;
}

static inline void x86_read_opcode(struct cursor *cursor, struct x86_fields *fields)
{
    uint8_t byte = cursor_byte(cursor);
    for (; x86_is_prefix(byte); byte = cursor_byte(cursor)) {
        fields->short_operand |= byte == 0x66;
        fields->moves_address |= byte == 0x64 || byte == 0x65 || byte == 0x67;
    }
    if ((byte & 0xf0) == 0x40) {
        fields->rex = byte;
        byte = cursor_byte(cursor);
    }
    if (byte == 0xc5 || byte == 0xc4 || byte == 0x62) {
        fields->is_vector = true;
        uint8_t first = cursor_byte(cursor);
        fields->map = byte == 0xc5 ? 1 : first & 7;
        cursor->failed |= fields->map == 0;
        cursor_skip(cursor, (byte != 0xc5) + (byte == 0x62));
        byte = cursor_byte(cursor);
    } else if (byte == 0x0f) {
        byte = cursor_byte(cursor);
        fields->map = byte == 0x38 ? 2 : byte == 0x3a ? 3 : 1;
        if (fields->map > 1)
            byte = cursor_byte(cursor);
    }
    fields->opcode = byte;
}

static inline void x86_read_modrm(struct cursor *cursor, struct x86_fields *fields)
{
    uint8_t modrm = cursor_byte(cursor);
    unsigned mode = modrm >> 6;
    unsigned base = modrm & 7;
    bool has_sib = mode != 3 && base == X86_RSP;
    bool indexed = false;
    if (has_sib) {
        uint8_t sib = cursor_byte(cursor);
        base = sib & 7;
        indexed = (sib >> 3 & 7) != X86_RSP || fields->rex & 2;
    }
    fields->is_memory = mode != 3;
    fields->reg = (modrm >> 3 & 7) | (fields->rex & 4) << 1;
    fields->base = indexed ? X86_NO_BASE : base | (fields->rex & 1) << 3;
    if (mode == 0 && base == X86_RBP) {
        fields->base = has_sib ? X86_NO_BASE : X86_RIP;
        mode = 2;
    }
    fields->displacement = cursor_signed(cursor, mode == 1 ? 1 : mode == 2 ? 4 : 0);
}

static inline void x86_read_operands(struct cursor *cursor, struct x86_fields *fields)
{
    char form = x86_operand_form(fields);
    cursor->failed |= form == '?';
    if (form == 'm' || form == 'B' || form == 'Z')
        x86_read_modrm(cursor, fields);
    if (fields->map == 0 && (fields->opcode & 0xfe) == 0xf6 && (fields->reg & 7) < 2) /* test */
        form = fields->opcode & 1 ? 'Z' : 'B';

    bool wide = fields->rex & 8;
    if (form == 'b' || form == 'B')
        fields->immediate = cursor_signed(cursor, 1);
    else if (form == 'q' && wide)
        fields->immediate = cursor_signed(cursor, 8);
    else if (form == 'z' || form == 'Z' || form == 'q')
        fields->immediate = cursor_signed(cursor, fields->short_operand && !wide ? 2 : 4);
}

/* Leaves the cursor behind the instruction, or failed. */
static inline struct x86_fields x86_read(struct cursor *cursor)
{
    struct x86_fields fields = {.base = X86_NO_BASE};
    x86_read_opcode(cursor, &fields);
    x86_read_operands(cursor, &fields);
    return fields;
}

#endif
