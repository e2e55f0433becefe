/* SPDX-License-Identifier: MIT */
/* Tells from a signal's context whether the thread was in a system call. */
#ifndef ARCPROF_ARCH_CONTEXT_H
#define ARCPROF_ARCH_CONTEXT_H

#include <errno.h>
#include <ucontext.h>

#include "sample/interrupted.h"

/* The two-byte syscall instruction leaves its return address in rcx. Context: signal. */
static inline enum interrupted context_interrupted(const ucontext_t *context)
{
    const greg_t *const registers = context->uc_mcontext.gregs;
    if (registers[REG_RCX] == registers[REG_RIP])
        return registers[REG_RAX] == -EINTR ? INTERRUPTED_ASLEEP : INTERRUPTED_RETURNING;
    return registers[REG_RCX] == registers[REG_RIP] + 2 ? INTERRUPTED_ASLEEP : INTERRUPTED_RUNNING;
}

#endif
