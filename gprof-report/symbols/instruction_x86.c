/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The lengths and branches of x86 instructions, in 64-bit and 32-bit code. */
#include <string.h>

#include "support/cursor.h"
#include "symbols/instruction.h"

/* What follows an opcode, one letter each, sixteen opcodes a row:
 *   .  nothing          m  ModRM              p  (it is a prefix)     x  (it is invalid)
 *   b  1 byte           B  ModRM, 1 byte      w  2 bytes              e  3 bytes
 *   z  2 or 4 bytes     Z  ModRM, 2 or 4      v  2, 4 or 8 bytes      o  an address
 *   r  a distance       f  a far pointer      t  ModRM, and an operand only for `test` */
static const char one_byte_forms[256 + 1] = "mmmmbz..mmmmbz.x"
                                            "mmmmbz..mmmmbz.."
                                            "mmmmbzp.mmmmbzp."
                                            "mmmmbzp.mmmmbzp."
                                            "................"
                                            "................"
                                            "..mmppppzZbB...."
                                            "bbbbbbbbbbbbbbbb"
                                            "BZBBmmmmmmmmmmmm"
                                            "..........f....."
                                            "oooo....bz......"
                                            "bbbbbbbbvvvvvvvv"
                                            "BBw.mmBZe.w..b.."
                                            "mmmmbbx.mmmmmmmm"
                                            "bbbbbbbbrrfb...."
                                            "p.pp..tt......mm";

static const char two_byte_forms[256 + 1] = "mmmmx.....x.xm.B"
                                            "mmmmmmmmmmmmmmmm"
                                            "mmmmxxxxmmmmmmmm"
                                            "......x.xxxxxxxx"
                                            "mmmmmmmmmmmmmmmm"
                                            "mmmmmmmmmmmmmmmm"
                                            "mmmmmmmmmmmmmmmm"
                                            "BBBBmmm.mmmmmmmm"
                                            "rrrrrrrrrrrrrrrr"
                                            "mmmmmmmmmmmmmmmm"
                                            "...mBmmm...mBmmm"
                                            "mmmmmmmmmmBmmmmm"
                                            "mmBmBBBm........"
                                            "mmmmmmmmmmmmmmmm"
                                            "mmmmmmmmmmmmmmmm"
                                            "mmmmmmmmmmmmmmmm";

enum { LENGTH_MAX = 15 };
enum opcode_map { MAP_ONE_BYTE, MAP_0F, MAP_0F38, MAP_0F3A, MAP_XOP_8 = 8, MAP_XOP_A = 10 };

struct decoder {
    struct cursor bytes;
    bool long_mode, short_operand, short_address, wide_operand, vector;
    unsigned map;
    uint8_t opcode;
    uint8_t operation; /* ModRM's middle field */
    bool pc_relative;
    uint64_t displacement, immediate;
};

static uint64_t read_signed(struct decoder *decoder, unsigned size)
{
    return size == 0 ? 0 : sign_extend(cursor_unsigned(&decoder->bytes, size), 8 * size);
}

static uint8_t skip_prefixes(struct decoder *decoder)
{
    for (;;) {
        const uint8_t byte = cursor_u8(&decoder->bytes);
        const bool rex = decoder->long_mode && (byte & 0xf0) == 0x40;
        if (!rex && one_byte_forms[byte] != 'p')
            return byte;
        decoder->wide_operand = rex && (byte & 8);
        decoder->short_operand |= byte == 0x66;
        decoder->short_address |= byte == 0x67;
    }
}

/* The number of bytes after a VEX, EVEX or XOP escape, or 0 if `byte` is an ordinary opcode. */
static size_t vector_prefix_size(const struct decoder *decoder, uint8_t byte)
{
    if (cursor_left(&decoder->bytes) == 0)
        return 0;
    const uint8_t next = decoder->bytes.data[decoder->bytes.offset];
    if (byte == 0x8f)
        return (next & 0x1f) >= MAP_XOP_8 ? 2 : 0;
    if (!decoder->long_mode && next < 0xc0)
        return 0;
    return byte == 0xc5 ? 1 : byte == 0xc4 ? 2 : byte == 0x62 ? 3 : 0;
}

static void read_opcode(struct decoder *decoder)
{
    uint8_t byte = skip_prefixes(decoder);
    const size_t prefix_size = vector_prefix_size(decoder, byte);
    if (prefix_size > 0) {
        const uint64_t prefix = cursor_unsigned(&decoder->bytes, prefix_size);
        decoder->vector = true;
        decoder->map = prefix_size == 1 ? MAP_0F : prefix & (prefix_size == 2 ? 0x1f : 0x07);
        byte = cursor_u8(&decoder->bytes);
    } else if (byte == 0x0f) {
        byte = cursor_u8(&decoder->bytes);
        decoder->map = byte == 0x38 ? MAP_0F38 : byte == 0x3a ? MAP_0F3A : MAP_0F;
        if (decoder->map != MAP_0F)
            byte = cursor_u8(&decoder->bytes);
    }
    decoder->opcode = byte;
}

static char form_of(const struct decoder *decoder)
{
    switch (decoder->map) {
    case MAP_ONE_BYTE:
        return (char)(decoder->vector ? 'x' : one_byte_forms[decoder->opcode]);
    case MAP_0F:
        return two_byte_forms[decoder->opcode];
    case MAP_0F3A:
    case MAP_XOP_8:
        return 'B';
    case MAP_XOP_A:
        return 'Z';
    default:
        return 'm';
    }
}

static void read_modrm(struct decoder *decoder)
{
    const uint8_t modrm = cursor_u8(&decoder->bytes);
    const unsigned mode = modrm >> 6;
    unsigned base = modrm & 7;
    decoder->operation = modrm >> 3 & 7;
    if (mode == 3)
        return;
    if (!decoder->long_mode && decoder->short_address) {
        read_signed(decoder, mode == 0 && base == 6 ? 2 : mode);
        return;
    }
    decoder->pc_relative = decoder->long_mode && mode == 0 && base == 5;
    if (base == 4)
        base = cursor_u8(&decoder->bytes) & 7;
    decoder->displacement = read_signed(decoder, mode == 2 || (mode == 0 && base == 5) ? 4 : mode);
}

static unsigned immediate_size(const struct decoder *decoder, char form)
{
    const unsigned operand = decoder->short_operand && !decoder->wide_operand ? 2 : 4;
    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'z':
    case 'Z':
        return operand;
    case 'v':
        return decoder->wide_operand ? 8 : operand;
    case 'o':
        return (decoder->long_mode ? 8U : 4U) >> decoder->short_address;
    case 'r':
        return decoder->long_mode ? 4 : operand;
    case 'f':
        return operand + 2;
    case 't':
        return decoder->operation > 1 ? 0 : decoder->opcode == 0xf6 ? 1 : operand;
    default:
        return 0;
    }
}

static enum instruction_kind kind_of(const struct decoder *decoder)
{
    const uint8_t opcode = decoder->opcode;
    if (decoder->map == MAP_0F && !decoder->vector && (opcode & 0xf0) == 0x80)
        return INSTRUCTION_JUMP;
    if (decoder->map != MAP_ONE_BYTE)
        return INSTRUCTION_OTHER;
    if (opcode == 0xe8)
        return INSTRUCTION_CALL;
    if (opcode == 0xe9 || opcode == 0xeb || (opcode & 0xf0) == 0x70)
        return INSTRUCTION_JUMP;
    if (opcode == 0xff && decoder->operation == 2)
        return decoder->pc_relative ? INSTRUCTION_CALL_SLOT : INSTRUCTION_CALL_INDIRECT;
    if (opcode == 0xff && decoder->operation == 4 && decoder->pc_relative)
        return INSTRUCTION_JUMP_SLOT;
    return opcode == 0x8d && decoder->pc_relative ? INSTRUCTION_ADDRESS : INSTRUCTION_OTHER;
}

static bool code_begins(const uint8_t *code, size_t size, const uint8_t *start, size_t start_size)
{
    return size >= start_size && memcmp(code, start, start_size) == 0;
}

bool x86_decode(bool long_mode, const uint8_t *code, size_t size, uint64_t address,
                struct instruction *instruction)
{
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    static const uint8_t sigreturn[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
    struct decoder decoder = {
        .bytes = {.data = code, .size = size < LENGTH_MAX ? size : LENGTH_MAX},
        .long_mode = long_mode};
    read_opcode(&decoder);
    const char form = form_of(&decoder);
    if (form == 'm' || form == 'B' || form == 'Z' || form == 't')
        read_modrm(&decoder);
    decoder.immediate = read_signed(&decoder, immediate_size(&decoder, form));
    if (form == 'x' || decoder.bytes.overrun)
        return false;

    instruction->kind = kind_of(&decoder);
    instruction->length = (uint32_t)decoder.bytes.offset;
    instruction->operand = address + instruction->length +
                           (decoder.pc_relative ? decoder.displacement : decoder.immediate);
    if (code_begins(code, size, endbr64, sizeof endbr64))
        instruction->kind = INSTRUCTION_LANDING_PAD;
    if (code_begins(code, size, sigreturn, sizeof sigreturn))
        instruction->kind = INSTRUCTION_SIGNAL_RETURN;
    return true;
}
