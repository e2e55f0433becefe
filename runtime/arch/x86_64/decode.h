/* SPDX-License-Identifier: MIT */
/* Decodes as much of x86-64 as it takes to follow a function to its return. Context: signal. */
#ifndef ARCPROF_ARCH_DECODE_H
#define ARCPROF_ARCH_DECODE_H

#include "registers.h"
#include "unwind/cursor.h"
#include "unwind/instruction.h"

enum { X86_LENGTH_MAX = 15, X86_RSP = 4, X86_RBP = 5, X86_NO_BASE = 16, X86_RIP = 17 };

struct x86_fields {
    unsigned map; /* 0 for one-byte opcodes, then 0f, 0f38 and 0f3a */
    uint8_t opcode;
    uint8_t rex;
    bool short_operand;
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
    for (; x86_is_prefix(byte); byte = cursor_byte(cursor))
        fields->short_operand |= byte == 0x66;
    if ((byte & 0xf0) == 0x40) {
        fields->rex = byte;
        byte = cursor_byte(cursor);
    }
    if (byte == 0xc5 || byte == 0xc4 || byte == 0x62) { /* VEX and EVEX */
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

static inline unsigned x86_column(unsigned number)
{
    static const uint8_t low_columns[] = {0, 2, 1, 3, REGISTER_SP, REGISTER_FP, 4, 5};
    return number < 8 ? low_columns[number] : number;
}

static inline void x86_move_sp(struct instruction *instruction, int64_t distance)
{
    instruction_add(instruction, EFFECT_SET, REGISTER_SP, REGISTER_SP, distance);
}

static inline void x86_pop(struct instruction *instruction, unsigned column)
{
    instruction_add(instruction, column == REGISTER_SP ? EFFECT_LOSE : EFFECT_LOAD, column,
                    REGISTER_SP, 0);
    x86_move_sp(instruction, 8);
}

/* to = from + offset, in the processor's own numbers. */
static inline void x86_assign(struct instruction *instruction, unsigned to, unsigned from,
                              int64_t offset)
{
    if ((to == X86_RSP && (from == X86_RSP || from == X86_RBP)) ||
        (to == X86_RBP && from == X86_RSP && offset == 0))
        instruction_add(instruction, EFFECT_SET, x86_column(to), x86_column(from), offset);
    else if (to == X86_RSP)
        instruction_add(instruction, EFFECT_LOSE, REGISTER_SP, REGISTER_SP, 0);
}

/* Arithmetic and moves that write to sp or fp. */
static inline void x86_describe_data(const struct x86_fields *fields,
                                     struct instruction *instruction)
{
    unsigned other = fields->is_memory ? X86_NO_BASE : fields->base;
    unsigned operation = fields->reg & 7;
    switch (fields->opcode) {
    case 0x81:
    case 0x83:
        if (other == X86_RSP && (operation == 0 || operation == 5)) /* add, sub */
            x86_move_sp(instruction, operation == 0 ? fields->immediate : -fields->immediate);
        else if (operation != 7) /* anything but cmp */
            x86_assign(instruction, other, X86_NO_BASE, 0);
        break;
    case 0x01: /* add, and, sub with a register */
    case 0x21:
    case 0x29:
        x86_assign(instruction, other, X86_NO_BASE, 0);
        break;
    case 0x89: /* mov */
        x86_assign(instruction, other, fields->reg, 0);
        break;
    case 0x8b:
        x86_assign(instruction, fields->reg, other, 0);
        break;
    case 0x8d: /* lea */
        x86_assign(instruction, fields->reg, fields->base, fields->displacement);
        break;
    default:
        break;
    }
}

/* Opcode ff: indirect calls and jumps, and a push from memory. */
static inline enum instruction_flow x86_describe_indirect(struct memory *code, uintptr_t pc,
                                                          const struct x86_fields *fields,
                                                          struct instruction *instruction)
{
    switch (fields->reg & 7) {
    case 2:
        return FLOW_CALL;
    case 4: {
        /* The head of a PLT leaves two words on the stack for the dynamic linker to remove. */
        struct cursor before = cursor_open(code, pc - 6, 2);
        if (fields->base == X86_RIP && pc % 16 == 6 && cursor_unsigned(&before, 2) == 0x35ff)
            x86_move_sp(instruction, 16);
        x86_pop(instruction, REGISTER_PC);
        return fields->base == X86_RIP ? FLOW_RETURN : FLOW_COMPUTED;
    }
    case 6:
        x86_move_sp(instruction, -8);
        return FLOW_NEXT;
    default:
        return FLOW_NEXT;
    }
}

static inline enum instruction_flow x86_describe(struct memory *code, uintptr_t pc,
                                                 const struct x86_fields *fields,
                                                 struct instruction *instruction)
{
    if (fields->map != 0)
        return fields->map == 1 && (fields->opcode & 0xf0) == 0x80 ? FLOW_BRANCH : FLOW_NEXT;
    unsigned column = x86_column((fields->opcode & 7) | (fields->rex & 1) << 3);
    switch (fields->opcode) {
    case 0x50 ... 0x57: /* push */
        x86_move_sp(instruction, -8);
        instruction_add(instruction, EFFECT_STORE, column, REGISTER_SP, 0);
        return FLOW_NEXT;
    case 0x58 ... 0x5f:
        x86_pop(instruction, column);
        return FLOW_NEXT;
    case 0x68: /* push an immediate */
    case 0x6a:
        x86_move_sp(instruction, -8);
        return FLOW_NEXT;
    case 0xc9: /* leave */
        x86_assign(instruction, X86_RSP, X86_RBP, 0);
        x86_pop(instruction, REGISTER_FP);
        return FLOW_NEXT;
    case 0xc3:
        x86_pop(instruction, REGISTER_PC);
        return FLOW_RETURN;
    case 0x70 ... 0x7f:
    case 0xe0 ... 0xe3:
        return FLOW_BRANCH;
    case 0xe8:
        return FLOW_CALL;
    case 0xe9:
    case 0xeb:
        return FLOW_JUMP;
    case 0xff:
        return x86_describe_indirect(code, pc, fields, instruction);
    default:
        x86_describe_data(fields, instruction);
        return FLOW_NEXT;
    }
}

/* Returns the address of the next instruction. */
static inline uintptr_t decode_instruction(struct memory *code, uintptr_t pc,
                                           struct instruction *instruction)
{
    struct cursor cursor = cursor_open(code, pc, X86_LENGTH_MAX);
    struct x86_fields fields = {.base = X86_NO_BASE};
    x86_read_opcode(&cursor, &fields);
    x86_read_operands(&cursor, &fields);
    instruction->effect_count = 0;
    instruction->target = cursor.at + (uintptr_t)fields.immediate;
    instruction->flow = cursor.failed ? FLOW_UNKNOWN : x86_describe(code, pc, &fields, instruction);
    return cursor.at;
}

/* Whether the bytes before `address` can be read as a call. */
static inline bool decode_follows_call(struct memory *code, uintptr_t address)
{
    for (unsigned length = 2; length <= 7; length++) {
        const uint8_t *opcode = memory_at(code, address - length);
        if (opcode == NULL)
            return false;
        struct instruction instruction;
        if ((*opcode == 0xe8 || *opcode == 0xff) &&
            decode_instruction(code, address - length, &instruction) == address &&
            instruction.flow == FLOW_CALL)
            return true;
    }
    return false;
}

/* Whether `pc` is at "mov $15, %rax; syscall", or the same with %eax. */
static inline bool decode_is_sigreturn(struct memory *code, uintptr_t pc)
{
    struct cursor cursor = cursor_open(code, pc, 9);
    uint8_t first = cursor_byte(&cursor);
    if (first != 0xb8 && (first != 0x48 || cursor_unsigned(&cursor, 2) != 0xc0c7))
        return false;
    return cursor_unsigned(&cursor, 6) == UINT64_C(0x050f0000000f);
}

#endif
