/* SPDX-License-Identifier: MIT */
/* The parts of the x86-64 hooks that need no assembly. Context: hook, for all. */
#include "hooks.h"

#include "count/arcs.h"
#include "patch/x86_64/instructions.h"

void hooks_prepare(void)
{
    patch_hooks = (struct patch_hooks){.mcount = (uintptr_t)own_mcount,
                                       .fentry = (uintptr_t)own_fentry,
                                       .mcount_from_stub = (uintptr_t)mcount_from_stub,
                                       .fentry_from_stub = (uintptr_t)fentry_from_stub,
                                       .function_from_stub = (uintptr_t)function_from_stub,
                                       .first_call_from_stub = (uintptr_t)first_call_from_stub,
                                       .slot_from_stub = (uintptr_t)slot_from_stub};
}

void mcount_missed(uintptr_t callee, uintptr_t site)
{
    arcs_miss(callee, site, true);
}

void fentry_missed(uintptr_t callee, uintptr_t site, const uintptr_t *above_site)
{
    /* In a nested function gcc saves the static chain around the call: push %r10, call, pop %r10.
     * The word that the hook took for the call site is then the saved r10, and the real site is the
     * word above it. Such a call is not cached, since r10 does not identify the site. */
    const uint8_t *const next = (const uint8_t *)callee;
    const bool chain_pushed = next[0] == 0x41 && next[1] == 0x5a;
    arcs_miss(callee, chain_pushed ? *above_site : site, !chain_pushed);
}
