/* SPDX-License-Identifier: MIT */
/* What the rest of the runtime needs from x86-64. */
#ifndef ARCPROF_ARCH_H
#define ARCPROF_ARCH_H

#include <elf.h>
#include <stdint.h>
#include <ucontext.h>

#define ARCH_ELF_MACHINE EM_X86_64

/* Called once, before anything below. Context: hook. */
void arch_prepare(void);

/* Calls `work` on the stack that ends at `top`, which is 64-byte aligned, and keeps the vector
 * registers, so that `work` may call libc. Context: hook, with all signals blocked. */
void arch_call_on_stack(void (*work)(void *), void *argument, void *top);

/* Context: signal. */
static inline uintptr_t arch_context_pc(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

#endif
