/* SPDX-License-Identifier: MIT */
/* Carries out a plan: gives each of its entries a stub, which calls the hook.
 *
 * The hook is told a `callee`. For a function that is its start plus one, which the arc records as
 * FORMAT_ARC_MCOUNT. For a library call it is the slot's address, and FORMAT_ARC_LIBRARY. */
#ifndef ARCPROF_PATCH_ENTRIES_H
#define ARCPROF_PATCH_ENTRIES_H

#include "modules/modules.h"
#include "plan/plan.h"

/* Changes all of the code or none, and returns why not, or FORMAT_REASON_NONE. `running` says that
 * other threads may be in the module, which only a plan of library calls allows. It takes the patch
 * lock, and identifies no module. Context: signal. */
enum format_reason entries_install(const struct load *load, const struct plan_module *module,
                                   const struct plan *plan, bool running);

#endif
