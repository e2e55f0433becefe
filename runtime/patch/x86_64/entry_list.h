/* SPDX-License-Identifier: MIT */
/* What is kept of a module's plan once it is carried out. It lies in the notes of the area that
 * holds the entries' stubs. */
#ifndef ARCPROF_PATCH_X86_64_ENTRY_LIST_H
#define ARCPROF_PATCH_X86_64_ENTRY_LIST_H

#include "base/table.h"
#include "plan/plan.h"

/* A plan's entry that has its stub. */
struct entry {
    struct plan_entry plan;
    uintptr_t stub;
    uintptr_t past_count; /* in the stub */
    uint8_t *moved;       /* the bytes as they were */
};

struct entry_list {
    struct entry *functions, *slots; /* the first in the order of their addresses */
    size_t function_count, slot_count;
    uintptr_t lowest_slot;
    /* The jumps in padding, each to a place in the area that stands for the same code. */
    struct table *hops;
    struct entry entries[]; /* as in the plan */
};

/* The last function that starts at or before `address`, or NULL. Context: hook. */
struct entry *entry_list_function_at(const struct entry_list *list, uintptr_t address);

/* The entry whose stub tells the hook this `callee`, or NULL. Context: signal. */
const struct entry *entry_list_find(uintptr_t callee);

/* What stands for the hop at `pc`, or 0 if there is none. Context: hook. */
uintptr_t entry_list_find_hop(uintptr_t pc);

#endif
