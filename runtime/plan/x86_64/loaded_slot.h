/* SPDX-License-Identifier: MIT */
/* With -fno-plt, clang loads a slot into a register ahead of a loop, and calls the register. The
 * load may be given a stub's address instead only if the program can never see the value, since a
 * function's addresses must compare equal. Context: signal. */
#ifndef ARCPROF_PLAN_X86_64_LOADED_SLOT_H
#define ARCPROF_PLAN_X86_64_LOADED_SLOT_H

#include "plan/unwind_tables.h"

enum loaded_slot_fate {
    LOADED_SLOT_NOT_CALLED, /* the function only takes the address */
    LOADED_SLOT_ONLY_CALLED,
    LOADED_SLOT_MISSED, /* it may be called, and may be seen too */
};

/* Follows the value that the instruction before `next` has loaded, along every path through
 * `function`, all of whose bytes must be readable. */
enum loaded_slot_fate loaded_slot_follow(struct unwind_tables *tables,
                                         const struct eh_entry *function, uintptr_t next,
                                         uint8_t loaded_register);

#endif
