/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Where x86 instructions lead, in 64-bit and 32-bit code. */
#include <string.h>

#include "symbols/instruction.h"
#include "x86/decoder.h"

enum { OPCODE_LEA = 0x8d };

static enum instruction_kind kind_of(const struct x86_instruction *decoded)
{
    const bool names_address = decoded->base == X86_RIP;
    switch (decoded->flow) {
    case X86_FLOW_CALL:
        return INSTRUCTION_CALL;
    case X86_FLOW_JUMP:
    case X86_FLOW_BRANCH:
        return INSTRUCTION_JUMP;
    case X86_FLOW_CALL_INDIRECT:
        return names_address ? INSTRUCTION_CALL_SLOT : INSTRUCTION_CALL_INDIRECT;
    case X86_FLOW_JUMP_INDIRECT:
        return names_address ? INSTRUCTION_JUMP_SLOT : INSTRUCTION_JUMP_INDIRECT;
    case X86_FLOW_RETURN:
        return INSTRUCTION_RETURN;
    default:
        return names_address && decoded->map == X86_MAP_ONE_BYTE && decoded->opcode == OPCODE_LEA
                   ? INSTRUCTION_ADDRESS
                   : INSTRUCTION_OTHER;
    }
}

static bool code_begins(const uint8_t *code, size_t size, const uint8_t *start, size_t start_size)
{
    return size >= start_size && memcmp(code, start, start_size) == 0;
}

bool instruction_decode_x86(bool long_mode, const uint8_t *code, size_t size, uint64_t address,
                            struct instruction *instruction)
{
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    static const uint8_t sigreturn[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
    struct x86_instruction decoded;
    if (!x86_decode(long_mode ? X86_MODE_64 : X86_MODE_32, code, size, &decoded))
        return false;

    instruction->kind = kind_of(&decoded);
    instruction->length = decoded.length;
    instruction->operand = x86_target(&decoded, address);
    if (code_begins(code, size, endbr64, sizeof endbr64))
        instruction->kind = INSTRUCTION_LANDING_PAD;
    if (code_begins(code, size, sigreturn, sizeof sigreturn))
        instruction->kind = INSTRUCTION_SIGNAL_RETURN;
    return true;
}
