/* SPDX-License-Identifier: MIT */
/* Steps over common x86-64 instructions several times faster than decoding them, for going through
 * whole modules. Its tables are learnt from the decoder. Context: hook, for all. */
#ifndef ARCPROF_X86_SKIM_H
#define ARCPROF_X86_SKIM_H

#include "x86/decoder.h"

enum x86_skimmed {
    X86_SKIMMED_NOTHING, /* the instruction has to be decoded */
    /* It leads on to the next one, is no nop, and has no operand that is relative to rip or up to
     * 128 bytes below rsp. */
    X86_SKIMMED_PLAIN,
    /* These end with the distance to their target. */
    X86_SKIMMED_CALL,
    X86_SKIMMED_JUMP,
    X86_SKIMMED_BRANCH,
};

struct x86_skim_opcode {
    uint8_t kind;       /* enum x86_skimmed */
    uint8_t length;     /* without REX, and without a SIB byte or a displacement */
    uint8_t modrm_mask; /* all ones if it has a ModRM byte */
    uint8_t widening;   /* what REX.W adds to the length */
};

struct x86_skimmer {
    struct x86_skim_opcode opcodes[2][256]; /* those of one byte, and then those behind 0x0f */
    uint8_t modrm_lengths[256];             /* of the SIB byte and the displacement */
};

void x86_skimmer_prepare(struct x86_skimmer *skimmer);

/* X86_LENGTH_MAX bytes must be readable at `code`, and the host must be little-endian. */
static inline enum x86_skimmed x86_skim(const struct x86_skimmer *skimmer, const uint8_t *code,
                                        unsigned *length)
{
    /* The next instruction waits for this one's length, so the two tables are read side by side. */
    const unsigned has_rex = (code[0] & 0xf0) == 0x40, is_wide = (code[0] & 0xf8) == 0x48;
    uint64_t bytes;
    __builtin_memcpy(&bytes, code, sizeof bytes);
    bytes = has_rex ? bytes >> 8 : bytes;
    const unsigned is_escaped = (uint8_t)bytes == 0x0f;
    bytes = is_escaped ? bytes >> 8 : bytes;
    const struct x86_skim_opcode *const opcode = &skimmer->opcodes[is_escaped][(uint8_t)bytes];
    *length = has_rex + opcode->length + (opcode->widening & -is_wide) +
              (skimmer->modrm_lengths[(uint8_t)(bytes >> 8)] & opcode->modrm_mask);

    const uint32_t operand = (uint32_t)(bytes >> 8) & (uint32_t)(int8_t)opcode->modrm_mask;
    const bool is_relative = (operand & 0xc7) == 0x05, has_no_base = (operand & 0x07c7) == 0x0504;
    const bool is_below_rsp = (operand & 0x803fc7) == 0x802444;
    const bool is_xbegin = (uint16_t)bytes == 0xf8c7;
    return is_relative || has_no_base || is_below_rsp || is_xbegin ? X86_SKIMMED_NOTHING
                                                                   : opcode->kind;
}

/* The last four bytes of an instruction that is longer than that, and else 0. Lengths follow no
 * pattern that a processor could predict, so this has no branch. */
static inline uint32_t x86_skimmed_tail(const uint8_t *code, unsigned length)
{
    const uint32_t if_long = -(uint32_t)(length > sizeof(uint32_t));
    uint32_t tail;
    __builtin_memcpy(&tail, code + ((length - sizeof tail) & if_long), sizeof tail);
    return tail & if_long;
}

/* The distance that a skimmed call, jump or branch ends with. Only long ones take 5 bytes. */
static inline int32_t x86_skimmed_distance(const uint8_t *code, unsigned length)
{
    const int32_t if_short = -(length <= sizeof(uint32_t));
    return (int32_t)x86_skimmed_tail(code, length) | ((int8_t)code[length - 1] & if_short);
}

#endif
