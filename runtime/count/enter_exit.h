/* SPDX-License-Identifier: MIT */
/* The -finstrument-functions hooks. */
#ifndef ARCPROF_COUNT_ENTER_EXIT_H
#define ARCPROF_COUNT_ENTER_EXIT_H

#include <stdint.h>

/* Context: hook. */
void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site);

/* What they do where the quick path of count mode does not apply. Context: hook. */
void enter_otherwise(uintptr_t function, uintptr_t site, uintptr_t hook_return, uintptr_t depth);
void exit_otherwise(uintptr_t function, uintptr_t site, uintptr_t hook_return, uintptr_t depth);

#endif
