/* SPDX-License-Identifier: MIT */
/* Which OpenMP runtime a module's calls would have reached without us. Context: normal, for all. */
#ifndef ARCPROF_HOST_OPENMP_BINDING_H
#define ARCPROF_HOST_OPENMP_BINDING_H

#include <stdint.h>

#include "host/openmp_entries.h"

/* The definition of the function numbered `entry` in OPENMP_ENTRIES, for the module that holds the
 * address `user`. If there is none, the process ends as it would in the loader. */
uintptr_t openmp_bound_function(uint32_t entry, uintptr_t user);

/* The same by name, if an earlier call has found it; else 0. Context: signal. */
uintptr_t openmp_known_function(const char *name, uintptr_t user);

/* A module may have been unloaded, so earlier answers are void. */
void openmp_forget_bindings(void);

#endif
