/* SPDX-License-Identifier: MIT */
/* Finds a register that a stub can count in without saving it. Context: signal, for all. */
#include "scratch.h"

#include "x86/decoder.h"

enum {
    NO_REGISTER = -1,
    REGISTERS = 16,
    REX_B = 1,
    REX_W = 8,
    OPERATION_SUB = 5,
    SMALL_FRAME = 2048
};

/* The register in the low bits of an opcode. */
static int in_opcode(const struct x86_instruction *fields)
{
    return (fields->opcode & 7) | (fields->rex & REX_B ? 8 : 0);
}

static bool is_one_byte(const struct x86_instruction *fields, uint8_t first, uint8_t last)
{
    return fields->map == X86_MAP_ONE_BYTE && fields->opcode >= first && fields->opcode <= last;
}

/* The register that an instruction replaces whole without reading it, or NO_REGISTER. A load is one
 * too: if it faults, the register's old value was of no use to the function anyway. */
static int overwritten_by(const struct x86_instruction *fields)
{
    const bool source_is_target = fields->is_memory ? fields->address_registers >> fields->reg & 1
                                                    : fields->base == fields->reg;
    const bool extends = fields->map == X86_MAP_0F && (fields->opcode & 0xf6) == 0xb6;
    if (extends || is_one_byte(fields, 0x8b, 0x8b) || is_one_byte(fields, 0x8d, 0x8d) ||
        is_one_byte(fields, 0x63, 0x63)) {
        /* Without a REX prefix, a byte operand from 4 to 7 is the second byte of 0 to 3. */
        const bool high_byte = extends && !fields->is_memory && fields->rex == 0;
        return source_is_target || high_byte ? NO_REGISTER : fields->reg;
    }
    if (is_one_byte(fields, 0x89, 0x89) && !fields->is_memory) /* mov */
        return source_is_target ? NO_REGISTER : fields->base;
    if (is_one_byte(fields, 0x31, 0x31) && !fields->is_memory) /* xor with itself */
        return source_is_target ? fields->base : NO_REGISTER;
    return is_one_byte(fields, 0xb8, 0xbf) ? in_opcode(fields) : NO_REGISTER;
}

static bool makes_room(const struct x86_instruction *fields)
{
    return (is_one_byte(fields, 0x81, 0x81) || is_one_byte(fields, 0x83, 0x83)) &&
           fields->rex & REX_W && (fields->reg & 7) == OPERATION_SUB && !fields->is_memory &&
           fields->base == X86_RSP && fields->immediate > 0 && fields->immediate < SMALL_FRAME;
}

bool scratch_find(const uint8_t *code, size_t size, struct scratch *scratch)
{
    int32_t pushed_depth[REGISTERS] = {0}, depth = 0;
    struct x86_instruction fields;
    for (size_t offset = 0; x86_decode(X86_MODE_64, code + offset, size - offset, &fields) &&
                            !fields.short_operand && !fields.is_vector;
         offset += fields.length) {
        if (is_one_byte(&fields, 0x50, 0x57)) { /* push */
            depth += (int32_t)sizeof(uint64_t);
            pushed_depth[in_opcode(&fields)] = depth;
        } else if (makes_room(&fields)) {
            depth += (int32_t)fields.immediate;
        } else {
            const int number = overwritten_by(&fields);
            if (number == NO_REGISTER || number == X86_RSP)
                return false;
            *scratch = (struct scratch){.number = (uint8_t)number,
                                        .offset = (uint8_t)offset,
                                        .depth = depth,
                                        .pushed_at = pushed_depth[number] != 0
                                                         ? depth - pushed_depth[number]
                                                         : SCRATCH_NOT_PUSHED};
            return true;
        }
    }
    return false;
}
