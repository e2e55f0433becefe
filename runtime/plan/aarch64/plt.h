/* SPDX-License-Identifier: MIT */
/* The PLT of aarch64, as GNU ld, gold, lld and mold write it, and how it is patched. An entry is
 *
 *     [bti c]
 *     adrp x16, the slot's page
 *     ldr  x17, [x16, the rest of the slot's address]
 *     add  x16, x16, the same
 *     [autia1716]
 *     br   x17
 *
 * The last instruction that sets x17 is replaced by one that loads the hook's address. So there is
 * no stub, and a thread at any point in the entry still reaches the function. The address is kept
 * in the padding that ends the PLT's header.
 *
 * In a plan_entry, that instruction is the `moved` one, and `hop` is the place for the address. */
#ifndef ARCPROF_PLAN_AARCH64_PLT_H
#define ARCPROF_PLAN_AARCH64_PLT_H

#include <stdint.h>

#define A64_BTI_C UINT32_C(0xd503245f)
#define A64_AUTIA1716 UINT32_C(0xd503219f)

enum {
    PLT_HEADER_SIZE = 32,
    PLT_PADDING_OFFSET = 24,
    PLT_LOAD_REACH = 1 << 20, /* of a load relative to the pc */
};

#endif
