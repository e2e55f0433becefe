/* SPDX-License-Identifier: MIT */
/* Gathers the changes that lead to new stubs, and makes them with few system calls.
 * Context: signal, for all, with the patch lock. */
#ifndef ARCPROF_PATCH_X86_64_BATCH_H
#define ARCPROF_PATCH_X86_64_BATCH_H

#include "instructions.h"
#include "patch/patch.h"

struct batch {
    size_t count;
    struct branch {
        uintptr_t address, target;
        uint8_t opcode;
    } branches[PATCH_BATCH_LIMIT]; /* by address */
};

bool batch_has(const struct batch *batch, uintptr_t address);

/* The five bytes at `address` are to be a call or jump to `target`, whatever was asked before. */
void batch_add(struct batch *batch, uintptr_t address, uint8_t opcode, uintptr_t target);

/* A change that cannot be made is left out, and its arc stays with the hook. */
void batch_apply(const struct batch *batch);

#endif
