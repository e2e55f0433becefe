/* SPDX-License-Identifier: MIT */
/* Says which general registers an instruction reads and replaces, erring on the side of reads.
 * Context: signal, for all. */
#ifndef ARCPROF_PLAN_X86_64_EFFECTS_H
#define ARCPROF_PLAN_X86_64_EFFECTS_H

#include "x86/decoder.h"

/* Sets of registers, with a bit for each. */
enum {
    RAX = 1 << 0,
    RDX = 1 << 2,
    RBX = 1 << 3,
    RBP = 1 << 5,
    ARGUMENTS = 0x07c6, /* rcx, rdx, rsi, rdi, r8, r9, and r10 for a nested function */
    CALLEE_SAVED = 0xf028,
    CALLER_SAVED = 0x0fc7,
};

static inline uint16_t bit_of(unsigned number)
{
    return (uint16_t)(1U << number);
}

struct effect {
    uint16_t reads;    /* may be too many */
    uint16_t replaces; /* may be too few */
    uint16_t copies;   /* the register whose whole value replaces that one, without being read */
};

/* What a call or a jump passes on is not included. */
struct effect effect_of(const struct x86_instruction *instruction);

#endif
