/* SPDX-License-Identifier: MIT */
/* Splits an x86 instruction into its fields. The unwinder, the rewriting of calls and gprof-report
 * all use it, so it reads only the bytes that it is given and builds on any host.
 * Context: hook. */
#ifndef ARCPROF_X86_DECODER_H
#define ARCPROF_X86_DECODER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    X86_LENGTH_MAX = 15,

    /* Registers, by the processor's own numbers. */
    X86_RSP = 4,
    X86_RBP = 5,
    X86_NO_BASE = 16,
    X86_RIP = 17,
};

enum x86_mode { X86_MODE_32, X86_MODE_64 };

/* The tables of opcodes. Vector instructions have further ones. */
enum x86_map { X86_MAP_ONE_BYTE, X86_MAP_0F, X86_MAP_0F38, X86_MAP_0F3A };

enum x86_flow {
    X86_FLOW_NEXT,
    X86_FLOW_CALL, /* these three lead to x86_target */
    X86_FLOW_JUMP,
    X86_FLOW_BRANCH, /* a conditional jump */
    X86_FLOW_CALL_INDIRECT,
    X86_FLOW_JUMP_INDIRECT,
    X86_FLOW_RETURN,
    /* A trap, a privileged instruction or a transfer that compilers do not use. Code that is being
     * followed has ended here, or was never code. */
    X86_FLOW_OTHER,
};

struct x86_instruction {
    uint8_t length;
    uint8_t flow; /* enum x86_flow */
    uint8_t map;  /* enum x86_map */
    uint8_t opcode;
    uint8_t rex;
    bool short_operand; /* has the operand-size prefix */
    bool short_address; /* has the address-size prefix */
    bool has_segment;   /* fs or gs */
    bool is_vector;     /* VEX, EVEX or XOP, whose bits for the upper registers are not decoded */
    bool is_memory;     /* the ModRM operand is in memory */
    uint8_t reg;        /* ModRM's middle field: a register, or more bits of the opcode */
    uint8_t base;       /* the other register, or the base of a memory operand that has no index */
    uint8_t immediate_size;     /* the last bytes; a displacement comes just before them */
    uint16_t address_registers; /* a bit for the base and the index of a memory operand */
    int32_t displacement;
    int64_t immediate;
};

/* False if the `size` bytes at `code` do not begin with a whole instruction. */
bool x86_decode(enum x86_mode mode, const uint8_t *code, size_t size,
                struct x86_instruction *instruction);

/* Where a direct call or jump at `address` leads, or what an operand relative to rip names. */
static inline uint64_t x86_target(const struct x86_instruction *instruction, uint64_t address)
{
    const int64_t distance =
        instruction->base == X86_RIP ? instruction->displacement : instruction->immediate;
    return address + instruction->length + (uint64_t)distance;
}

#endif
