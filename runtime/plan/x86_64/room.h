/* SPDX-License-Identifier: MIT */
/* Finds room for the 5-byte jump that a short jump hops to. Context: signal, for all. */
#ifndef ARCPROF_PLAN_X86_64_ROOM_H
#define ARCPROF_PLAN_X86_64_ROOM_H

#include "plan/x86_64/survey.h"

enum { LONG_JUMP_SIZE = 5, SHORT_JUMP_SIZE = 2 };

/* Gives out five bytes that never run, in reach of the short jump that ends at `from`; or 0. They
 * are padding, or else bytes that a neighbour's stub repeats, for which its entry may grow. */
uintptr_t room_take(struct survey *survey, uintptr_t from);

#endif
