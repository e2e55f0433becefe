/* SPDX-License-Identifier: MIT */
/* Tells from a signal's context whether the thread was in a system call. */
#ifndef ARCPROF_ARCH_CONTEXT_H
#define ARCPROF_ARCH_CONTEXT_H

#include <errno.h>
#include <ucontext.h>

#include "sample/interrupted.h"
#include "unwind/memory.h"

/* Context: signal. */
static inline enum interrupted context_interrupted(const ucontext_t *context)
{
    const uint32_t svc = 0xd4000001;
    uint32_t code[2] = {0};
    memory_copy_checked(code, context->uc_mcontext.pc - sizeof code[0], sizeof code);
    if (code[0] == svc)
        return (int64_t)context->uc_mcontext.regs[0] == -EINTR ? INTERRUPTED_ASLEEP
                                                               : INTERRUPTED_RETURNING;
    return code[1] == svc ? INTERRUPTED_ASLEEP : INTERRUPTED_RUNNING;
}

#endif
