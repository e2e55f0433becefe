/* SPDX-License-Identifier: MIT */
/* The -finstrument-functions hooks. */
#ifndef ARCPROF_COUNT_ENTER_EXIT_H
#define ARCPROF_COUNT_ENTER_EXIT_H

#include "count/timed/timing.h"

/* Context: hook. */
void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site);

/* What the entry hook does where its quick path does not apply. Context: hook. */
void enter_otherwise(uintptr_t function, uintptr_t site, uintptr_t hook_return, uintptr_t depth);

/* The rest of its quick path in time and trace modes, once the frame is pushed: they count the
 * call, and start to time or trace it. Which one runs depends on SHADOW_LINKED. Context: hook. */
void enter_linked(struct shadow_frame *frame, const struct timing_link *link, uint64_t now);
void enter_unlinked(struct shadow_frame *frame, struct format_arc *arc, uint64_t now);

/* Reads the clock and runs one of those, given what the cache had. Context: hook. */
void enter_at_any_clock(struct shadow_frame *frame, uintptr_t cached);

#endif
