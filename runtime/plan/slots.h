/* SPDX-License-Identifier: MIT */
/* The slots of a module's GOT through which it may call library functions, and what a planner has
 * found out about each. Context: signal, for all. */
#ifndef ARCPROF_PLAN_SLOTS_H
#define ARCPROF_PLAN_SLOTS_H

#include "plan/dynamic.h"

enum slot_kind {
    SLOT_NONE,    /* data, or a function that only the profiler and the start files call */
    SLOT_OF_PLT,  /* a PLT entry jumps through it, and no other code refers to it */
    SLOT_OF_CODE, /* any code may call through it, or load it to take the function's address */
};

struct slot {
    uint32_t entry; /* one more than its index in plan.entries, or 0 */
    uint8_t kind;   /* enum slot_kind */
    /* The start files call it too, so it is not worth patching a module for it alone. */
    bool incidental;
    bool missed; /* some call through it cannot be counted */
};

struct slots {
    const struct dynamic *dynamic;
    struct plan *plan;
    uintptr_t start; /* the address of items[0]'s slot; the others follow, a word apart */
    size_t count;
    struct slot *items;
    size_t unplanned; /* slots of the PLT whose entries are still to be found */
    size_t missed;    /* how many are marked so */
    bool code_needed; /* some slot is a SLOT_OF_CODE */
    bool out_of_memory;
};

/* Leaves `count` at 0 if the module calls no library. False if there is no memory. */
bool slots_open(struct slots *slots, const struct dynamic *dynamic, struct plan *plan);
void slots_close(struct slots *slots);

/* The slot at `address`, or NULL if calls through it are not wanted. */
static inline struct slot *slots_find(const struct slots *slots, uintptr_t address)
{
    const uintptr_t offset = address - slots->start;
    if (offset / sizeof address >= slots->count || offset % sizeof address != 0)
        return NULL;
    struct slot *const slot = &slots->items[offset / sizeof address];
    return slot->kind != SLOT_NONE ? slot : NULL;
}

/* Plans a PLT entry that jumps through `slot`. False if the slot has one already. */
bool slots_plan_entry(struct slots *slots, struct slot *slot, uintptr_t start, uint8_t kept,
                      uint8_t moved);

/* Plans that the instruction at `address` goes to the slot's stub. */
void slots_plan_detour(struct slots *slots, struct slot *slot, uintptr_t address,
                       enum detour_kind kind);

/* Notes a call through `slot` that cannot be counted. */
static inline void slots_miss(struct slots *slots, struct slot *slot)
{
    slots->missed += !slot->missed;
    slot->missed = true;
}

/* Each processor's folder has these two. Both search `size` bytes of one executable segment. */

/* Plans the PLT entries there, of the slots that are SLOT_OF_PLT. */
void slots_search_plt(struct slots *slots, uintptr_t start, size_t size);

/* Plans those, and each use of a SLOT_OF_CODE too. */
void slots_search_code(struct slots *slots, uintptr_t start, size_t size);

#endif
