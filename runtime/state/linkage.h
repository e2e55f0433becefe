/* SPDX-License-Identifier: MIT */
/* What differs between libarcprof.so and libarcprof.a. The link decides which file defines these:
 * host/shared.c or host/static_library.c. */
#ifndef ARCPROF_STATE_LINKAGE_H
#define ARCPROF_STATE_LINKAGE_H

#include <stdbool.h>
#include <stdint.h>

#include "format_counted.h"

/* Whose hooks the program's calls reach. */
enum linkage_rank {
    LINKAGE_FIRST,
    LINKAGE_BEHIND_LIBC,
    LINKAGE_BEHIND_STATIC_LIBRARY, /* the executable has its own copy of us */
};

/* Context: normal, even before libc's constructor. */
enum linkage_rank linkage_rank(void);

/* Context: normal. */
void linkage_prepare(void);

/* Why --count does not hear of modules before their code runs; FORMAT_REASON_NONE if it does.
 * Context: hook. */
enum format_reason linkage_why_loads_are_missed(void);

/* Whether the executable starts itself and sets its handlers without libc, as a Go program without
 * cgo does. No wrapper would see it take our signal. Context: normal. */
bool linkage_program_bypasses_libc(void);

/* Arranges for finish() to run after all destructors. Context: normal. */
void linkage_call_at_exit(void);

/* Whether TLS and libc may be used. Context: hook, even before relocation. */
bool linkage_libc_is_ready(void);

/* Tells that they may, from a caller that knows. Context: normal. */
void linkage_libc_is_up(void);

/* Context: hook. */
bool linkage_has_wrappers(void);
bool linkage_is_own_code(uintptr_t pc);

/* The function that the module at `user` would reach under this name if we did not wrap it, or 0 if
 * that is not known yet. Context: signal. */
uintptr_t linkage_wrapped_function(const char *name, uintptr_t user);

#endif
