/* SPDX-License-Identifier: MIT */
/* The registers that instructions use. Context: signal, for all. */
#include "plan/x86_64/effects.h"

#include "plan/x86_64/idioms.h"

enum { REX_B = 1, REX_W = 8 };

/* The decoder does not tell whether a vector instruction names the upper registers. */
static uint16_t with_upper(const struct x86_instruction *instruction, uint16_t registers)
{
    return instruction->is_vector ? registers | registers << 8 : registers;
}

/* Whether its register operands can be general ones, if it is in a map with vector instructions. */
static bool reads_general_registers(const struct x86_instruction *instruction)
{
    const uint8_t opcode = instruction->opcode;
    switch (instruction->map) {
    case X86_MAP_0F:
        if (opcode == 0x2a || opcode == 0x6e || opcode == 0x7b || opcode == 0xc4)
            return true;
        return !(opcode >= 0x10 && opcode <= 0x17) && !(opcode >= 0x28 && opcode <= 0x2f) &&
               !(opcode >= 0x50 && opcode <= 0x7f) && opcode != 0xc2 && opcode != 0xc5 &&
               opcode != 0xc6 && !(opcode >= 0xd0 && opcode != 0xf7);
    case X86_MAP_0F38:
        return opcode >= 0xe0 || (opcode >= 0x7a && opcode <= 0x82);
    case X86_MAP_0F3A:
        return opcode >= 0xf0 || opcode == 0x20 || opcode == 0x22 || (opcode & 0xfc) == 0x60;
    default:
        return true;
    }
}

/* `reg` and `other` are the registers of the ModRM byte, and `other` is 0 for a memory operand. */
static struct effect effect_in_other_maps(const struct x86_instruction *instruction, uint16_t reg,
                                          uint16_t other)
{
    if (!reads_general_registers(instruction))
        return (struct effect){0};
    /* BMI names a third register, which is not decoded. */
    if (instruction->is_vector && instruction->map != X86_MAP_0F)
        return (struct effect){.reads = UINT16_MAX};
    if (instruction->map == X86_MAP_0F && !instruction->is_vector) {
        switch (instruction->opcode) {
        case 0x80 ... 0x8f: /* branches */
        case 0x1e:          /* endbr64 */
            return (struct effect){0};
        case 0x2a: /* from a general register to a vector one */
        case 0x6e:
        case 0xc4:
            return (struct effect){.reads = other};
        case 0x90 ... 0x9f: /* setcc, which leaves the rest of its register as it is */
            return (struct effect){.reads = instruction->rex != 0 ? other : other | other >> 4};
        case 0x40 ... 0x4f: /* cmov, imul */
        case 0xaf:
            return (struct effect){.reads = reg | other};
        case 0xb6: /* movzx and movsx */
        case 0xb7:
        case 0xbe:
        case 0xbf:
            return (struct effect){.reads = instruction->rex != 0 ? other : other | other >> 4,
                                   .replaces = instruction->short_operand ? 0 : reg};
        case 0xc8 ... 0xcf: /* bswap */
            return (struct effect){
                .reads = bit_of((instruction->opcode & 7) | (instruction->rex & REX_B) << 3)};
        default:
            break;
        }
    }
    const bool reads_rbx = instruction->opcode == 0xc7 || instruction->opcode == 0x01;
    return (struct effect){.reads = with_upper(instruction, reg | other) | CALLER_SAVED |
                                    (reads_rbx ? RBX : 0)};
}

static struct effect effect_of_move(const struct x86_instruction *instruction, uint16_t to,
                                    uint16_t from)
{
    if (instruction->rex & REX_W && to != 0)
        return (struct effect){.replaces = to, .copies = from};
    return (struct effect){.reads = from, .replaces = instruction->short_operand ? 0 : to};
}

static struct effect effect_in_first_map(const struct x86_instruction *instruction, uint16_t reg,
                                         uint16_t other)
{
    const uint8_t opcode = instruction->opcode;
    const uint16_t in_opcode = bit_of((opcode & 7) | (instruction->rex & REX_B) << 3);
    const uint16_t whole = instruction->short_operand ? 0 : UINT16_MAX;
    /* With no REX prefix, a byte operand numbered 4 to 7 is part of a register from 0 to 3. */
    const bool high_bytes = instruction->rex == 0 && opcode % 2 == 0;
    const uint16_t reg_read = high_bytes && reg > RBX ? reg >> 4 : reg;
    const uint16_t other_read = high_bytes && other > RBX ? other >> 4 : other;
    switch (opcode) {
    case 0x00 ... 0x3f: /* arithmetic; xor of a register with itself reads nothing */
        if ((opcode == 0x31 || opcode == 0x33) && reg == other)
            return (struct effect){.replaces = reg & whole};
        return (struct effect){.reads = (opcode & 7) < 4 ? reg_read | other_read : RAX};
    case 0x50 ... 0x57: /* push */
        return (struct effect){.reads = in_opcode};
    case 0x58 ... 0x5f: /* pop; mov of a number */
    case 0xb8 ... 0xbf:
        return (struct effect){.replaces = in_opcode & whole};
    case 0x63: /* movsxd, imul by a number, lea */
    case 0x69:
    case 0x6b:
    case 0x8d:
        return (struct effect){.reads = other, .replaces = reg & whole};
    case 0x68: /* push of a number, branches, calls, jumps and ret */
    case 0x6a:
    case 0x70 ... 0x7f:
    case 0xc3:
    case 0xe8 ... 0xeb:
        return (struct effect){0};
    case 0x80 ... 0x83: /* the middle field is part of the opcode */
    case 0xc0 ... 0xc1:
    case 0xc6:
    case 0xd0 ... 0xd1:
    case 0xfe ... 0xff:
        return (struct effect){.reads = other_read};
    case 0x84 ... 0x88: /* test, xchg, mov of a byte */
    case 0x8a:
        return (struct effect){.reads = reg_read | other_read};
    case 0x89:
        return effect_of_move(instruction, other, reg);
    case 0x8b:
        return effect_of_move(instruction, reg, other);
    case 0x90 ... 0x97: /* xchg */
        return (struct effect){.reads = RAX | in_opcode};
    case 0xc7:
        return (struct effect){.replaces = other & whole};
    case 0xc8 ... 0xc9: /* enter, leave */
        return (struct effect){.reads = RBP};
    case 0xd7: /* xlat */
        return (struct effect){.reads = RAX | RBX};
    case 0xd8 ... 0xdf: /* x87 */
        return (struct effect){0};
    default:
        return (struct effect){.reads = other_read | CALLER_SAVED};
    }
}

struct effect effect_of(const struct x86_instruction *instruction)
{
    if (idiom_is_nop(instruction))
        return (struct effect){0};
    const bool has_register = !instruction->is_memory && instruction->base != X86_NO_BASE;
    const uint16_t reg = has_register || instruction->is_memory ? bit_of(instruction->reg) : 0;
    const uint16_t other = has_register ? bit_of(instruction->base) : 0;
    struct effect effect = instruction->map == X86_MAP_ONE_BYTE
                               ? effect_in_first_map(instruction, reg, other)
                               : effect_in_other_maps(instruction, reg, other);
    effect.reads |= with_upper(instruction, instruction->address_registers);
    return effect;
}
