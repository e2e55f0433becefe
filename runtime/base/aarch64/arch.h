/* SPDX-License-Identifier: MIT */
/* What the rest of the runtime needs from aarch64. */
#ifndef ARCPROF_BASE_AARCH64_ARCH_H
#define ARCPROF_BASE_AARCH64_ARCH_H

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#define ARCH_ELF_MACHINE EM_AARCH64

/* There is nothing to find out. Context: hook. */
static inline void arch_prepare(void)
{
}

/* Calls `work` on the stack that ends at `top`, which is 64-byte aligned, and keeps the 128-bit
 * vector registers, so that `work` may call libc. Context: hook, with all signals blocked. */
void arch_call_on_stack(void (*work)(void *), void *argument, void *top);

/* Adds one to a counter of the thread's own, also if a signal handler comes and does the same.
 * Returns the value before. Context: hook. */
static inline uint64_t arch_take_next(uint64_t *counter)
{
    return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

/* Context: hook. */
static inline void arch_increment(uint64_t *counter)
{
    arch_take_next(counter);
}

/* The architecture fixes the rate of the virtual counter. Context: hook. */
static inline bool arch_ticks_are_steady(void)
{
    return true;
}

/* Context: hook. */
static inline uint64_t arch_ticks(void)
{
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
}

/* Makes a client request of Valgrind; the answer is 0 without it. Context: hook. */
static inline uintptr_t arch_ask_valgrind(uintptr_t request, uintptr_t first, uintptr_t second)
{
    const uintptr_t words[6] = {request, first, second};
    register uintptr_t answer __asm__("x3") = 0;
    register const uintptr_t *arguments __asm__("x4") = words;
    __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61\n"
                     "orr x10, x10, x10"
                     : "+r"(answer)
                     : "r"(arguments)
                     : "cc", "memory");
    return answer;
}

/* Context: signal. */
static inline uintptr_t arch_context_pc(const ucontext_t *context)
{
    return context->uc_mcontext.pc;
}

#endif
