/* SPDX-License-Identifier: MIT */
/* The hooks of aarch64. hooks.S calls count/arcs.h directly. */
#ifndef ARCPROF_COUNT_AARCH64_HOOKS_H
#define ARCPROF_COUNT_AARCH64_HOOKS_H

#include "patch/aarch64/slot_hooks.h"

__attribute__((visibility("hidden"))) void slot_hook(void);
__attribute__((visibility("hidden"))) void signed_slot_hook(void);

/* Tells the patching where the hooks are. Context: hook. */
static inline void hooks_prepare(void)
{
    slot_hooks = (struct slot_hooks){.plain = (uintptr_t)slot_hook,
                                     .authenticating = (uintptr_t)signed_slot_hook};
}

#endif
