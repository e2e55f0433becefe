/* SPDX-License-Identifier: MIT */
/* Fills a skimmer's tables by decoding an instruction of each form. Context: hook, for all. */
#include "x86/skim.h"

enum { REX = 0x40, REX_W = 0x48, OPCODE_MOV = 0x8b };

/* Its length is 0 if it is not the opcode that was asked for, but a prefix or invalid. */
static struct x86_instruction sample(uint8_t rex, unsigned map, uint8_t opcode, uint8_t modrm)
{
    uint8_t code[X86_LENGTH_MAX] = {rex, 0x0f};
    code[1 + map] = opcode;
    code[2 + map] = modrm;
    struct x86_instruction instruction;
    if (!x86_decode(X86_MODE_64, code, sizeof code, &instruction) || instruction.map != map ||
        instruction.opcode != opcode || instruction.is_vector)
        instruction.length = 0;
    return instruction;
}

static enum x86_skimmed kind_of(const struct x86_instruction *instruction)
{
    const uint8_t opcode = instruction->opcode;
    const bool is_one_byte = instruction->map == X86_MAP_ONE_BYTE;
    const bool is_nop = opcode == (is_one_byte ? 0x90 : 0x1f);
    /* In these, the ModRM byte decides the length or the flow. */
    const bool is_mixed =
        is_one_byte && (opcode == 0x8f || opcode == 0xf6 || opcode == 0xf7 || opcode == 0xff);
    if (instruction->length == 0 || is_nop || is_mixed)
        return X86_SKIMMED_NOTHING;
    switch (instruction->flow) {
    case X86_FLOW_NEXT:
        return X86_SKIMMED_PLAIN;
    case X86_FLOW_CALL:
        return X86_SKIMMED_CALL;
    case X86_FLOW_JUMP:
        return X86_SKIMMED_JUMP;
    case X86_FLOW_BRANCH:
        return X86_SKIMMED_BRANCH;
    default:
        return X86_SKIMMED_NOTHING;
    }
}

void x86_skimmer_prepare(struct x86_skimmer *skimmer)
{
    for (unsigned i = 0; i < 2 * 256; i++) {
        const unsigned map = i / 256;
        const uint8_t opcode = (uint8_t)i;
        const struct x86_instruction plain = sample(REX, map, opcode, 0);
        skimmer->opcodes[map][opcode] = (struct x86_skim_opcode){
            .kind = kind_of(&plain),
            .length = (uint8_t)(plain.length - 1),
            .modrm_mask = plain.is_memory ? UINT8_MAX : 0,
            .widening = (uint8_t)(sample(REX_W, map, opcode, 0).length - plain.length),
        };
    }
    for (unsigned modrm = 0; modrm < 256; modrm++)
        skimmer->modrm_lengths[modrm] =
            (uint8_t)(sample(REX, X86_MAP_ONE_BYTE, OPCODE_MOV, (uint8_t)modrm).length - 3);
}
