/* SPDX-License-Identifier: MIT */
/* Finds svc instructions. The kernel ignores their operand, so any will do. */
#include "host/call_instructions.h"

#define SVC UINT32_C(0xd4000001)
#define SVC_OPERAND UINT32_C(0x001fffe0)

bool code_may_call_kernel(uintptr_t start, size_t size)
{
    const uint32_t *const code = (const uint32_t *)(start & -sizeof *code);
    for (size_t i = 0; i < size / sizeof *code; i++)
        if ((code[i] & ~SVC_OPERAND) == SVC)
            return true;
    return false;
}
