/* SPDX-License-Identifier: MIT */
/* What the rest of the runtime needs from aarch64. */
#ifndef ARCPROF_ARCH_H
#define ARCPROF_ARCH_H

#include <elf.h>
#include <stdint.h>
#include <ucontext.h>

#define ARCH_ELF_MACHINE EM_AARCH64

/* There is nothing to find out. Context: hook. */
static inline void arch_prepare(void)
{
}

/* Calls `work` on the stack that ends at `top`, which is 64-byte aligned. `work` may call libc,
 * since compilers treat every hook as an ordinary call. Context: hook, with all signals blocked. */
void arch_call_on_stack(void (*work)(void *), void *argument, void *top);

/* Context: signal. */
static inline uintptr_t arch_context_pc(const ucontext_t *context)
{
    return context->uc_mcontext.pc;
}

#endif
