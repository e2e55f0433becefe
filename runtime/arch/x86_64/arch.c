/* SPDX-License-Identifier: MIT */
/* The parts of the x86-64 hooks that need no assembly. Context: hook, for all. */
#include "arch.h"

#include <sys/platform/x86.h>

#include "count/arcs.h"
#include "hooks.h"

bool arch_has_xsave;

void arch_prepare(void)
{
    /* From glibc's copy: a virtual machine takes tens of microseconds over each cpuid. */
    arch_has_xsave = CPU_FEATURE_PRESENT(OSXSAVE);
}

bool arch_ticks_are_steady(void)
{
    return CPU_FEATURE_PRESENT(INVARIANT_TSC);
}

void mcount_missed(uintptr_t callee, uintptr_t site)
{
    arcs_miss(callee, site, true);
}

void fentry_missed(uintptr_t callee, uintptr_t site, const uintptr_t *above_site)
{
    /* In a nested function gcc saves the static chain around the call: push %r10, call, pop %r10.
     * What the hook took for the site is then r10, which says nothing about the next call. */
    const uint8_t *const next = (const uint8_t *)callee;
    const bool chain_pushed = next[0] == 0x41 && next[1] == 0x5a;
    arcs_miss(callee, chain_pushed ? *above_site : site, !chain_pushed);
}
