/* SPDX-License-Identifier: MIT */
/* Finds code that makes system calls without libc. Each processor has its own definition. */
#ifndef ARCPROF_HOST_CALL_INSTRUCTIONS_H
#define ARCPROF_HOST_CALL_INSTRUCTIONS_H

#include "base/system.h"

/* False only if these readable bytes of a module hold no system call instruction.
 * Context: signal. */
bool code_may_call_kernel(uintptr_t start, size_t size);

#endif
