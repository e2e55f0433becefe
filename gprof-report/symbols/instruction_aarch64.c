/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The branches of aarch64, whose instructions are little-endian in any file. */
#include "support/cursor.h"
#include "support/memory.h"
#include "symbols/instruction.h"

#define MOV_X8_SIGRETURN UINT32_C(0xd2801168)
#define SVC_0 UINT32_C(0xd4000001)

static const struct pattern {
    uint32_t mask, value;
    enum instruction_kind kind;
    uint8_t shift, bits; /* of a distance in instructions, if it holds one */
} patterns[] = {
    {0xfc000000, 0x94000000, INSTRUCTION_CALL, 0, 26},         /* bl */
    {0xfc000000, 0x14000000, INSTRUCTION_JUMP, 0, 26},         /* b */
    {0xff000000, 0x54000000, INSTRUCTION_JUMP, 5, 19},         /* b.cond */
    {0x7e000000, 0x34000000, INSTRUCTION_JUMP, 5, 19},         /* cbz, cbnz */
    {0x7e000000, 0x36000000, INSTRUCTION_JUMP, 5, 14},         /* tbz, tbnz */
    {0x3b000000, 0x18000000, INSTRUCTION_LITERAL, 5, 19},      /* ldr of a literal */
    {0xfefff000, 0xd63f0000, INSTRUCTION_CALL_INDIRECT, 0, 0}, /* blr, blraa and their kin */
    {0xfefff000, 0xd61f0000, INSTRUCTION_JUMP_INDIRECT, 0, 0}, /* br and its kin */
    {0xfffff000, 0xd65f0000, INSTRUCTION_RETURN, 0, 0},        /* ret, retaa, retab */
    {0xffffff3f, 0xd503241f, INSTRUCTION_LANDING_PAD, 0, 0},   /* bti */
};

/* adrp gives a page, and the next instruction the place in it. */
static void decode_page_pair(uint32_t word, uint32_t next, uint64_t address,
                             struct instruction *instruction)
{
    const uint64_t pages = sign_extend((word >> 5 & 0x7ffff) << 2 | (word >> 29 & 3), 21);
    const uint64_t page = (address & ~UINT64_C(0xfff)) + (pages << 12);
    const uint64_t offset = next >> 10 & 0xfff;
    if ((next >> 5 & 31) != (word & 31))
        return;
    if ((next & 0xffc003ff) == 0xf9400211) { /* ldr x17, [x16, #offset], as only stubs do */
        instruction->kind = INSTRUCTION_JUMP_SLOT;
        instruction->operand = page + 8 * offset;
    } else if ((next & 0xffc00000) == 0x91000000) { /* add */
        instruction->kind = INSTRUCTION_ADDRESS;
        instruction->operand = page + offset;
    }
}

bool instruction_decode_aarch64(const uint8_t *code, size_t size, uint64_t address,
                                struct instruction *instruction)
{
    struct cursor cursor = {.data = code, .size = size};
    const uint32_t word = cursor_u32(&cursor);
    if (cursor.overrun)
        return false;
    *instruction = (struct instruction){.length = sizeof word};
    if ((word & 0x9f000000) == 0x90000000)
        decode_page_pair(word, cursor_u32(&cursor), address, instruction);
    else if (word == MOV_X8_SIGRETURN && cursor_u32(&cursor) == SVC_0)
        instruction->kind = INSTRUCTION_SIGNAL_RETURN;
    for (const struct pattern *p = patterns; p < patterns + LENGTH_OF(patterns); p++) {
        if ((word & p->mask) != p->value)
            continue;
        instruction->kind = p->kind;
        if (p->bits > 0)
            instruction->operand = address + sizeof word * sign_extend(word >> p->shift, p->bits);
    }
    return true;
}
