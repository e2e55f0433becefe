/* SPDX-License-Identifier: MIT */
/* The hooks that a patched PLT entry jumps to. The layer above fills these in. */
#ifndef ARCPROF_PATCH_AARCH64_SLOT_HOOKS_H
#define ARCPROF_PATCH_AARCH64_SLOT_HOOKS_H

#include <stdint.h>

/* Each counts a call through the slot at x16 that returns to x30, and jumps through that slot. */
struct slot_hooks {
    uintptr_t plain;
    uintptr_t authenticating; /* for a PLT that expects the slot's pointer to be signed */
};

extern struct slot_hooks slot_hooks;

#endif
