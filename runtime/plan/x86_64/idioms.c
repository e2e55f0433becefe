/* SPDX-License-Identifier: MIT */
/* Classes of x86-64 instructions. Context: signal, for all. */
#include "plan/x86_64/idioms.h"

enum { REX_B = 1, REX_W = 8 };

uint8_t idiom_endbr_size(uintptr_t address, uintptr_t end)
{
    uint32_t code = 0;
    if (end - address >= sizeof code)
        __builtin_memcpy(&code, (const void *)address, sizeof code);
    return code == 0xfa1e0ff3 ? sizeof code : 0;
}

uintptr_t idiom_slot_jumped_through(uintptr_t address, uintptr_t end, uintptr_t *next)
{
    struct x86_instruction jump;
    address += idiom_endbr_size(address, end);
    if (!x86_decode(X86_MODE_64, (const uint8_t *)address, end - address, &jump) ||
        jump.flow != X86_FLOW_JUMP_INDIRECT || jump.base != X86_RIP)
        return 0;
    *next = address + jump.length;
    return x86_target(&jump, address);
}

bool idiom_is_retpoline(uintptr_t address, uintptr_t end)
{
    struct x86_instruction call;
    return x86_decode(X86_MODE_64, (const uint8_t *)address, end - address, &call) &&
           call.flow == X86_FLOW_CALL && x86_target(&call, address) - address < end - address;
}

bool idiom_ends_flow(const struct x86_instruction *instruction)
{
    if (instruction->flow == X86_FLOW_OTHER) /* ud2 and ud1; or hlt, and ret with an operand */
        return instruction->map == X86_MAP_0F
                   ? instruction->opcode == 0x0b || instruction->opcode == 0xb9
                   : instruction->opcode == 0xf4 || instruction->opcode == 0xc2;
    return instruction->flow == X86_FLOW_JUMP || instruction->flow == X86_FLOW_JUMP_INDIRECT ||
           instruction->flow == X86_FLOW_RETURN;
}

bool idiom_is_movable(const struct x86_instruction *instruction)
{
    if (instruction->flow == X86_FLOW_OTHER || idiom_is_call(instruction) ||
        idiom_is_xbegin(instruction))
        return false;
    if (idiom_is_jump(instruction)) /* loop and jrcxz have no form with a long distance */
        return !instruction->short_operand &&
               !(instruction->opcode >= 0xe0 && instruction->opcode <= 0xe3);
    if (instruction->base == X86_RIP && instruction->short_address)
        return false;
    const bool is_system_call = instruction->map == X86_MAP_0F && instruction->opcode == 0x05;
    return !is_system_call;
}

bool idiom_is_store(const struct x86_instruction *instruction)
{
    const uint8_t opcode = instruction->opcode;
    switch (instruction->map) {
    case X86_MAP_ONE_BYTE:
        if (opcode == 0xd9 || opcode == 0xdb || opcode == 0xdd || opcode == 0xdf) /* x87 */
            return (instruction->reg & 7) != 0 && (instruction->reg & 6) != 4;
        return opcode == 0x88 || opcode == 0x89 || opcode == 0x8d || opcode == 0xc6 ||
               opcode == 0xc7;
    case X86_MAP_0F:
        if (opcode == 0xae) /* stmxcsr */
            return instruction->reg == 3;
        return opcode == 0x11 || opcode == 0x13 || opcode == 0x17 || opcode == 0x29 ||
               opcode == 0x7e || opcode == 0x7f || opcode == 0xd6 || (opcode & 0xf0) == 0x90;
    case X86_MAP_0F3A: /* extractions from a vector */
        return opcode >= 0x14 && opcode <= 0x19;
    default:
        return false;
    }
}

int64_t idiom_stack_growth(const struct x86_instruction *instruction)
{
    if (instruction->map != X86_MAP_ONE_BYTE || instruction->short_operand)
        return 0;
    if ((instruction->opcode & 0xf8) == 0x50)
        return 8;
    const bool subtracts_from_rsp = (instruction->opcode == 0x81 || instruction->opcode == 0x83) &&
                                    instruction->reg == 5 && instruction->rex & REX_W &&
                                    !instruction->is_memory && instruction->base == X86_RSP;
    return subtracts_from_rsp && instruction->immediate > 0 ? instruction->immediate : 0;
}

bool idiom_builds_frame(const struct x86_instruction *instruction)
{
    return idiom_stack_growth(instruction) > 0 ||
           (idiom_has_opcode(instruction, 0x89) && !instruction->is_memory &&
            instruction->reg == X86_RSP && instruction->base == X86_RBP);
}

bool idiom_keeps_stack(const struct x86_instruction *instruction)
{
    if (instruction->map != X86_MAP_ONE_BYTE)
        return idiom_is_nop(instruction);
    switch (instruction->opcode) {
    case 0x31: /* xor and mov to the ModRM operand */
    case 0x89:
        return instruction->is_memory || instruction->base != X86_RSP;
    case 0x33: /* xor, mov and lea from it */
    case 0x8b:
    case 0x8d:
        return instruction->reg != X86_RSP;
    case 0xb8 ... 0xbf:
        return (instruction->opcode & 7) != X86_RSP || instruction->rex & REX_B;
    default:
        return idiom_is_nop(instruction);
    }
}

static enum flags_use flags_use_of_one_byte(const struct x86_instruction *instruction)
{
    const bool with_carry = (instruction->reg & 6) == 2;
    switch (instruction->opcode) {
    case 0x10 ... 0x1d: /* adc, sbb */
    case 0x70 ... 0x7f: /* conditional jumps */
    case 0x9c:          /* pushf, lahf, cmc */
    case 0x9f:
    case 0xf5:
        return FLAGS_READ;
    case 0x80 ... 0x83: /* the groups with adc and sbb, and with rcl and rcr */
    case 0xc0 ... 0xc1:
    case 0xd0 ... 0xd3:
        return with_carry ? FLAGS_READ : FLAGS_OTHER;
    case 0x50 ... 0x5f: /* push, pop, mov, xchg, lea, nop and jmp */
    case 0x63:
    case 0x86 ... 0x8d:
    case 0x90 ... 0x99:
    case 0xb0 ... 0xbf:
    case 0xc6 ... 0xc7:
    case 0xe9:
    case 0xeb:
        return FLAGS_UNTOUCHED;
    default:
        return FLAGS_OTHER;
    }
}

static enum flags_use flags_use_of_two_bytes(const struct x86_instruction *instruction)
{
    switch (instruction->opcode) {
    case 0x40 ... 0x4f: /* cmov, conditional jumps and set; their vector forms are about masks */
    case 0x80 ... 0x9f:
        return instruction->is_vector ? FLAGS_OTHER : FLAGS_READ;
    case 0x10 ... 0x2d: /* nops, movzx, movsx, and vector instructions other than comparisons */
    case 0x50 ... 0x7f:
    case 0xb6 ... 0xb7:
    case 0xbe ... 0xbf:
    case 0xd0 ... 0xfe:
        return FLAGS_UNTOUCHED;
    default:
        return FLAGS_OTHER;
    }
}

enum flags_use idiom_flags_use(const struct x86_instruction *instruction)
{
    if (instruction->map == X86_MAP_ONE_BYTE)
        return flags_use_of_one_byte(instruction);
    if (instruction->map == X86_MAP_0F)
        return flags_use_of_two_bytes(instruction);
    if (instruction->map == X86_MAP_0F38 && instruction->opcode == 0xf6) /* mulx; adcx and adox */
        return instruction->is_vector ? FLAGS_UNTOUCHED : FLAGS_READ;
    return FLAGS_OTHER;
}
