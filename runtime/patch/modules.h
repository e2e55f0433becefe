/* SPDX-License-Identifier: MIT */
/* Patches a whole module, and notes in the recording what that counts. */
#ifndef ARCPROF_PATCH_MODULES_H
#define ARCPROF_PATCH_MODULES_H

#include "format_counted.h"
#include "modules/modules.h"
#include "plan/plan.h"

/* Context: hook. */
static inline struct plan_module patch_module_of(const struct load *load)
{
    return (struct plan_module){load->bias, load->headers.list, load->headers.count};
}

/* Whether a -pg hook that was called from a stable load may return without
 * patch_module_library_calls. Context: hook. */
static inline bool patch_module_is_settled(const struct load *load)
{
    return LOAD(load->patching.settled);
}

/* A -pg hook was called from this load. The first time, this patches its library calls, and other
 * threads wait here until that is done. Context: signal. */
void patch_module_library_calls(struct load *load);

/* Patches the functions and library calls of a module that `items` of --count chose, and none of
 * whose code has run. Context: signal. */
void patch_module_chosen(struct load *load, uint64_t items);

/* Only notes why a chosen module is left alone. The note enters the recording with the next module
 * that does, so a module_subscriber may call this. Context: signal. */
void patch_module_decline(const struct load *load, uint64_t items, enum format_reason reason);

/* Whether the executable has its counts from --count alone. Context: hook. */
bool patch_module_executable_is_plain(void);

/* Why this process patches nothing at all, or FORMAT_REASON_NONE. Context: signal. */
enum format_reason patch_module_ban(void);

#endif
