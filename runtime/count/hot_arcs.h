/* SPDX-License-Identifier: MIT */
/* Decides when arcs get stubs, and which. Context: hook, for all. */
#ifndef ARCPROF_COUNT_HOT_ARCS_H
#define ARCPROF_COUNT_HOT_ARCS_H

#include <stdint.h>

/* The hook has counted HOT_CALLS more on this arc. */
void hot_arcs_notice(uintptr_t callee, uintptr_t site);

/* Points the arc's stub, if it has one, at this thread's counter. */
void hot_arcs_connect(uintptr_t callee, uintptr_t site);

#endif
