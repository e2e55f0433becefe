/* SPDX-License-Identifier: MIT */
/* The hooks of x86-64: what hooks.S defines and calls. Context: hook, for all. */
#ifndef ARCPROF_COUNT_X86_64_HOOKS_H
#define ARCPROF_COUNT_X86_64_HOOKS_H

#include <stdbool.h>
#include <stdint.h>

#define HOOKS_HAVE_ENTRY_HOOK /* in enter.S */

/* Tells the rewriting where the hooks are. */
void hooks_prepare(void);

#pragma GCC visibility push(hidden)

/* The hooks, under names that always mean ours. */
void own_mcount(void);
void own_fentry(void);

/* The same for a stub to call: see struct patch_hooks. */
void mcount_from_stub(void);
void fentry_from_stub(void);
void function_from_stub(void);
void first_call_from_stub(void);
void slot_from_stub(void);

void mcount_missed(uintptr_t callee, uintptr_t site);
void fentry_missed(uintptr_t callee, uintptr_t site, const uintptr_t *above_site);

#pragma GCC visibility pop

#endif
