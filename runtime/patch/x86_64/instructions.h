/* SPDX-License-Identifier: MIT */
/* Recognises the few x86-64 instruction sequences that rewriting depends on. Anything else is
 * refused, and the call stays as it is. Context: signal, for all. */
#ifndef ARCPROF_PATCH_X86_64_INSTRUCTIONS_H
#define ARCPROF_PATCH_X86_64_INSTRUCTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { OPCODE_CALL = 0xe8, OPCODE_JUMP = 0xe9, OPCODE_RETURN = 0xc3, BRANCH_SIZE = 5 };

#define X86_ENDBR64 0xf3, 0x0f, 0x1e, 0xfa

/* The addresses of the -pg hooks, which the layer above sets at the start. */
struct patch_hooks {
    uintptr_t mcount, fentry;
    /* The same for a stub to call, with the address that the hook should have returned to in r11,
     * and r11's own value 16 bytes below the stack pointer. */
    uintptr_t mcount_from_stub, fentry_from_stub;
    /* Those for an entry's stub, with its callee in r11. The one for a function that is counted at
     * its first call finds the site 56 bytes below the stub's stack pointer. */
    uintptr_t function_from_stub, first_call_from_stub, slot_from_stub;
};

extern struct patch_hooks patch_hooks;

/* A function's call of one of our -pg hooks. */
struct hook_call {
    uintptr_t start; /* of the opcode, after any prefix that the linker padded it with */
    uintptr_t end;   /* the return address */
    bool fentry;
};

/* Copies code, and fails if it is not mapped. `running` is an address that a live call returns to,
 * so its page is surely mapped, and is read without asking the kernel. */
bool decode_copy_code(void *to, uintptr_t from, size_t size, uintptr_t running);

/* False unless the instruction that ends at `end` calls one of our hooks. */
bool decode_hook_call(uintptr_t end, struct hook_call *call);

/* The target of the direct call that returns to `site`, or 0. The bytes before a return address
 * can look like a call and not be one, so the caller must check the target. */
uintptr_t decode_direct_call(uintptr_t site);

/* Where a PLT entry leads at present; any other address is returned as it is. */
uintptr_t decode_through_plt(uintptr_t address);

/* Where the direct jump leads that stands in a PLT entry in place of its own; or 0. */
uintptr_t decode_patched_plt(uintptr_t address);

/* Whether a call may skip these bytes of mapped code. */
bool decode_does_nothing(uintptr_t address, size_t size);

#endif
