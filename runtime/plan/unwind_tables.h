/* SPDX-License-Identifier: MIT */
/* Reads the unwind entries and exception tables of a module that is being planned. The module stays
 * mapped meanwhile, so they are read in place. Context: signal, for all. */
#ifndef ARCPROF_PLAN_UNWIND_TABLES_H
#define ARCPROF_PLAN_UNWIND_TABLES_H

#include "plan/plan.h"
#include "unwind/eh_frame.h"

struct unwind_tables {
    const struct plan_module *module;
    struct memory memory;
    uint64_t buffer;
    struct eh_index index; /* all its rows are readable */
};

/* False, with an empty index, if the module has none. */
bool unwind_tables_open(struct unwind_tables *tables, const struct plan_module *module);

/* Has the segment that holds `address` read in place. False if there is none. */
bool unwind_tables_focus(struct unwind_tables *tables, uintptr_t address);

/* Finds the entry that covers `address`, provided that all its code is readable. */
bool unwind_tables_find(struct unwind_tables *tables, uintptr_t address, struct eh_entry *entry);

/* Calls `visit` for each range of the entry's code from which an exception leads to a landing pad.
 * False if its table of handlers cannot be read. */
typedef void landing_pad_visitor(struct address_range calls, uintptr_t pad, void *argument);
bool unwind_tables_visit_pads(struct unwind_tables *tables, const struct eh_entry *entry,
                              landing_pad_visitor *visit, void *argument);

#endif
