/* SPDX-License-Identifier: MIT */
/* Records where each slot led that a library call was counted through. Under lazy binding the first
 * call is counted before the loader fills the slot, which then waits here until it is bound. */
#ifndef ARCPROF_PATCH_BINDINGS_H
#define ARCPROF_PATCH_BINDINGS_H

#include "base/arena.h"
#include "base/lock.h"
#include "record/log.h"

enum { WAITING_SLOT_LIMIT = 32, WRAPPED_NAME_SIZE = 48 };

/* All that is needed to judge a slot's value later, when its module may be gone. */
struct called_slot {
    uintptr_t address;
    format_place place;
    uintptr_t own_definition; /* the function of that name in the slot's module, or 0 */
    bool is_lazy;             /* until it is bound, it points into its module's PLT */
    bool is_own_ifunc;
    uint16_t tries;
    char name[WRAPPED_NAME_SIZE]; /* empty if it is longer than that of any wrapper */
};

/* Part of the process's state, since a forked child has a recording of its own. */
struct bindings {
    struct lock lock; /* never held while a module is identified */
    struct log log;
    struct arena arena;
    struct table *recorded; /* the pairs of places that are in the log */
    uint32_t waiting_count;
    struct called_slot waiting[WAITING_SLOT_LIMIT];
};

/* The current thread is calling through `slot`, and has counted that. Context: hook. */
void bindings_note(uintptr_t slot);

/* Records the waiting slots that have been bound since. It costs one load if none waits.
 * Context: signal. */
void bindings_settle(void);

#endif
