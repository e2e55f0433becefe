/* SPDX-License-Identifier: MIT */
/* Splits an x86 instruction into its fields. Context: hook, for all. */
#include "x86/decoder.h"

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

enum { MAP_XOP_8 = 8, MAP_XOP_A = 10 };
enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

struct reader {
    const uint8_t *code;
    size_t size;
    size_t offset; /* past `size` if the instruction is cut short */
    bool long_mode;
};

static uint8_t peek_byte(const struct reader *reader)
{
    return reader->offset < reader->size ? reader->code[reader->offset] : 0;
}

static uint8_t read_byte(struct reader *reader)
{
    const uint8_t byte = peek_byte(reader);
    reader->offset++;
    return byte;
}

static inline int64_t read_signed(struct reader *reader, unsigned size)
{
    if (size == sizeof(int32_t) && reader->offset + size <= reader->size) {
        const uint8_t *const bytes = reader->code + reader->offset;
        reader->offset += size;
        return (int32_t)(bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24);
    }
    uint64_t value = 0, sign = 0;
    for (unsigned i = 0; i < size; i++) {
        value |= (uint64_t)read_byte(reader) << 8 * i;
        sign = UINT64_C(0x80) << 8 * i;
    }
    return (int64_t)((value ^ sign) - sign);
}

/* Returns the first byte that is no prefix. */
static uint8_t read_prefixes(struct reader *reader, struct x86_instruction *instruction)
{
    for (;;) {
        const uint8_t byte = read_byte(reader);
        const bool rex = reader->long_mode && (byte & 0xf0) == 0x40;
        if (!rex && one_byte_forms[byte] != 'p')
            return byte;
        /* The processor ignores a REX prefix that is not the last one. */
        instruction->rex = rex ? byte : 0;
        instruction->short_operand |= byte == 0x66;
        instruction->short_address |= byte == 0x67;
        instruction->has_segment |= byte == 0x64 || byte == 0x65;
    }
}

/* The number of bytes after a VEX, EVEX or XOP escape, or 0 if `byte` is an ordinary opcode. */
static size_t vector_prefix_size(const struct reader *reader, uint8_t byte)
{
    const uint8_t next = peek_byte(reader);
    if (byte == 0x8f)
        return (next & 0x1f) >= MAP_XOP_8 ? 2 : 0;
    if (!reader->long_mode && next < 0xc0)
        return 0;
    return byte == 0xc5 ? 1 : byte == 0xc4 ? 2 : byte == 0x62 ? 3 : 0;
}

static void read_opcode(struct reader *reader, struct x86_instruction *instruction)
{
    uint8_t byte = read_prefixes(reader, instruction);
    const size_t prefix_size = vector_prefix_size(reader, byte);
    if (prefix_size > 0) {
        instruction->is_vector = true;
        instruction->map =
            prefix_size == 1 ? X86_MAP_0F : peek_byte(reader) & (prefix_size == 2 ? 0x1f : 0x07);
        reader->offset += prefix_size;
        byte = read_byte(reader);
    } else if (byte == 0x0f) {
        byte = read_byte(reader);
        instruction->map = byte == 0x38 ? X86_MAP_0F38 : byte == 0x3a ? X86_MAP_0F3A : X86_MAP_0F;
        if (instruction->map != X86_MAP_0F)
            byte = read_byte(reader);
    }
    instruction->opcode = byte;
}

/* The one-byte opcodes that 64-bit mode dropped. */
static bool is_only_32_bit(uint8_t opcode)
{
    if (opcode < 0x40) /* push and pop of segments, decimal arithmetic */
        return (opcode & 6) == 6;
    return opcode == 0x60 || opcode == 0x61 || opcode == 0x82 || opcode == 0x9a || opcode == 0xce ||
           opcode == 0xd4 || opcode == 0xd5 || opcode == 0xea;
}

static char form_of(const struct reader *reader, const struct x86_instruction *instruction)
{
    switch (instruction->map) {
    case X86_MAP_ONE_BYTE:
        if (instruction->is_vector || (reader->long_mode && is_only_32_bit(instruction->opcode)))
            return 'x';
        return one_byte_forms[instruction->opcode];
    case X86_MAP_0F:
        return two_byte_forms[instruction->opcode];
    case X86_MAP_0F3A:
    case MAP_XOP_8:
        return 'B';
    case MAP_XOP_A:
        return 'Z';
    default:
        return 'm';
    }
}

static void read_modrm(struct reader *reader, struct x86_instruction *instruction)
{
    const uint8_t modrm = read_byte(reader), rex = instruction->rex;
    const unsigned mode = modrm >> 6;
    unsigned base = modrm & 7;
    instruction->is_memory = mode != 3;
    instruction->reg = (modrm >> 3 & 7) | (rex & REX_R ? 8 : 0);
    if (instruction->is_memory && !reader->long_mode && instruction->short_address) {
        instruction->displacement = (int32_t)read_signed(reader, mode == 0 && base == 6 ? 2 : mode);
        return;
    }

    const bool has_sib = instruction->is_memory && base == X86_RSP;
    bool indexed = false;
    if (has_sib) {
        const uint8_t sib = read_byte(reader);
        base = sib & 7;
        indexed = (sib >> 3 & 7) != X86_RSP || rex & REX_X;
        instruction->address_registers = (indexed ? 1U : 0U)
                                         << ((sib >> 3 & 7) | (rex & REX_X ? 8 : 0));
    }
    const bool only_displacement = mode == 0 && base == X86_RBP;
    if (instruction->is_memory && !only_displacement)
        instruction->address_registers |= 1U << (base | (rex & REX_B ? 8 : 0));
    if (only_displacement && !has_sib && reader->long_mode)
        instruction->base = X86_RIP;
    else if (!only_displacement && !indexed)
        instruction->base = base | (rex & REX_B ? 8 : 0);
    instruction->displacement =
        (int32_t)read_signed(reader, mode == 2 || only_displacement ? 4 : mode == 1);
}

static unsigned immediate_size(const struct reader *reader,
                               const struct x86_instruction *instruction, char form)
{
    const bool wide = instruction->rex & REX_W;
    const unsigned operand = instruction->short_operand && !wide ? 2 : 4;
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
        return wide ? 8 : operand;
    case 'o':
        return (reader->long_mode ? 8U : 4U) >> instruction->short_address;
    case 'r':
        return reader->long_mode ? 4 : operand;
    case 'f':
        return operand + 2;
    case 't':
        return (instruction->reg & 7) > 1 ? 0 : instruction->opcode == 0xf6 ? 1 : operand;
    default:
        return 0;
    }
}

static enum x86_flow flow_of_one_byte(const struct x86_instruction *instruction)
{
    static const uint8_t flows_of_ff[8] = {
        [2] = X86_FLOW_CALL_INDIRECT, [3] = X86_FLOW_OTHER, [4] = X86_FLOW_JUMP_INDIRECT,
        [5] = X86_FLOW_OTHER,         [7] = X86_FLOW_OTHER,
    };
    switch (instruction->opcode) {
    case 0x70 ... 0x7f:
    case 0xe0 ... 0xe3: /* loop, jrcxz */
        return X86_FLOW_BRANCH;
    case 0xe8:
        return X86_FLOW_CALL;
    case 0xe9:
    case 0xeb:
        return X86_FLOW_JUMP;
    case 0xc3:
        return X86_FLOW_RETURN;
    case 0xff:
        return flows_of_ff[instruction->reg & 7];
    case 0x6c ... 0x6f: /* ports */
    case 0xe4 ... 0xe7:
    case 0xec ... 0xef:
    case 0x9a: /* far call and jump */
    case 0xea:
    case 0xc2:          /* a return that drops arguments */
    case 0xca ... 0xcf: /* far returns, interrupts */
    case 0xf1:
    case 0xf4:          /* hlt */
    case 0xfa ... 0xfb: /* cli, sti */
        return X86_FLOW_OTHER;
    default:
        return X86_FLOW_NEXT;
    }
}

static enum x86_flow flow_of_two_bytes(uint8_t opcode)
{
    switch (opcode) {
    case 0x80 ... 0x8f:
        return X86_FLOW_BRANCH;
    case 0x0b: /* ud2, ud1, ud0 */
    case 0xb9:
    case 0xff:
    case 0x06 ... 0x09: /* the kernel's own */
    case 0x20 ... 0x23:
    case 0x30:
    case 0x32:
    case 0x34 ... 0x37:
    case 0xaa:
        return X86_FLOW_OTHER;
    default:
        return X86_FLOW_NEXT;
    }
}

bool x86_decode(enum x86_mode mode, const uint8_t *code, size_t size,
                struct x86_instruction *instruction)
{
    struct reader reader = {.code = code,
                            .size = size < X86_LENGTH_MAX ? size : X86_LENGTH_MAX,
                            .long_mode = mode == X86_MODE_64};
    *instruction = (struct x86_instruction){.base = X86_NO_BASE};
    read_opcode(&reader, instruction);
    const char form = form_of(&reader, instruction);
    if (form == 'm' || form == 'B' || form == 'Z' || form == 't')
        read_modrm(&reader, instruction);
    instruction->immediate_size = (uint8_t)immediate_size(&reader, instruction, form);
    instruction->immediate = read_signed(&reader, instruction->immediate_size);
    instruction->length = (uint8_t)reader.offset;
    if (instruction->map == X86_MAP_ONE_BYTE)
        instruction->flow = flow_of_one_byte(instruction);
    else if (instruction->map == X86_MAP_0F && !instruction->is_vector)
        instruction->flow = flow_of_two_bytes(instruction->opcode);
    return form != 'x' && reader.offset <= reader.size;
}
