/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decodes machine code just far enough to step through it and see where it branches. */
#ifndef SYMBOLS_INSTRUCTION_H
#define SYMBOLS_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum instruction_kind {
    INSTRUCTION_OTHER,
    INSTRUCTION_CALL,          /* to the operand */
    INSTRUCTION_CALL_SLOT,     /* to the address stored at the operand */
    INSTRUCTION_CALL_INDIRECT, /* to an address that only the run knew */
    INSTRUCTION_JUMP,          /* to the operand, perhaps on a condition */
    INSTRUCTION_JUMP_SLOT,
    INSTRUCTION_JUMP_INDIRECT,
    INSTRUCTION_RETURN,
    INSTRUCTION_ADDRESS,       /* puts the operand in a register */
    INSTRUCTION_LITERAL,       /* loads data that lies among the code, at the operand */
    INSTRUCTION_LANDING_PAD,   /* endbr64, bti */
    INSTRUCTION_SIGNAL_RETURN, /* starts the code that a signal handler returns to */
};

struct instruction {
    enum instruction_kind kind;
    uint32_t length;
    uint64_t operand;
};

bool instruction_machine_known(uint16_t machine); /* an ELF e_machine */

/* False if the bytes are no instruction, or the machine is unknown. `size` bytes may be read. */
bool instruction_decode(uint16_t machine, const uint8_t *code, size_t size, uint64_t address,
                        struct instruction *instruction);

bool instruction_decode_x86(bool long_mode, const uint8_t *code, size_t size, uint64_t address,
                            struct instruction *instruction);
bool instruction_decode_aarch64(const uint8_t *code, size_t size, uint64_t address,
                                struct instruction *instruction);

/* The low `bits` of a value, read as a signed number. */
static inline uint64_t sign_extend(uint64_t value, unsigned bits)
{
    const uint64_t sign = UINT64_C(1) << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

#endif
