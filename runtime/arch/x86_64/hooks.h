/* SPDX-License-Identifier: MIT */
/* What hooks.S defines and calls. Context: hook, for all. */
#ifndef ARCPROF_ARCH_HOOKS_H
#define ARCPROF_ARCH_HOOKS_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* The hooks, under names that always mean ours. */
void own_mcount(void);
void own_fentry(void);

/* The same for a stub to call, with the address that the hook should have returned to in r11, and
 * r11's own value 16 bytes below the stack pointer. */
void mcount_from_stub(void);
void fentry_from_stub(void);

void mcount_missed(uintptr_t callee, uintptr_t site);
void fentry_missed(uintptr_t callee, uintptr_t site, const uintptr_t *above_site);

extern bool arch_has_xsave;

#pragma GCC visibility pop

#endif
