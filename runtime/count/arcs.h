/* SPDX-License-Identifier: MIT */
/* Finds or makes the counter of an arc, when a hook's own search has failed. */
#ifndef ARCPROF_COUNT_ARCS_H
#define ARCPROF_COUNT_ARCS_H

#include "base/table.h"
#include "format.h"

struct arc_query {
    struct table_key key; /* under which the hook will look for the counter; not kept if empty */
    uintptr_t caller, callee;
    enum format_arc_kind kind;
    uint32_t mark; /* for the low bits of the cached address, which are free */
};

/* Counts one call in the current thread and returns the counter, which is the first field of a
 * struct format_arc; or counts one loss and returns NULL. Context: signal. */
uint64_t *arcs_count(const struct arc_query *query);

/* Counts a call that the -pg hook did not find: `callee` is the hook's return address, and `site`
 * the callee's. With `cacheable` the hook finds it next time. Context: hook. */
void arcs_miss(uintptr_t callee, uintptr_t site, bool cacheable);

/* The same for a call through a slot of the GOT. Context: hook. */
void arcs_miss_slot(uintptr_t slot, uintptr_t site);

#endif
