/* SPDX-License-Identifier: MIT */
/* Finds a register that a stub can count in without saving it: one that the function is about to
 * overwrite. Context: signal. */
#ifndef ARCPROF_PATCH_X86_64_SCRATCH_H
#define ARCPROF_PATCH_X86_64_SCRATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SCRATCH_WINDOW = 32, SCRATCH_NOT_PUSHED = -1 };

struct scratch {
    uint8_t number; /* the processor's own */
    uint8_t offset; /* of the instruction that overwrites it; those before it only make a frame */
    int32_t depth;  /* how far they lower the stack pointer */
    int32_t pushed_at; /* where they save the register, from the stack pointer after them */
};

/* `code` is the start of a function. False if no register is known to be free. */
bool scratch_find(const uint8_t *code, size_t size, struct scratch *scratch);

#endif
