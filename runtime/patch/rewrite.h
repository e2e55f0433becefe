/* SPDX-License-Identifier: MIT */
/* Changes code that other threads may be running. The caller holds the patch lock.
 * Context: signal, for all. */
#ifndef ARCPROF_PATCH_REWRITE_H
#define ARCPROF_PATCH_REWRITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False for good once the system has forbidden writable code. Context: hook. */
bool rewrite_is_possible(void);

/* No call is rewritten under a debugger, because a rewritten call would skip breakpoints. */
bool rewrite_debugger_is_attached(void);

/* Changes to whole instructions, in one stretch of code. All zeros is an empty one. */
struct rewrite {
    uintptr_t start, end; /* of its pages */
    uintptr_t copy;       /* where they are changed while other threads run; or 0 */
};

/* Widens the stretch to hold these bytes. */
void rewrite_include(struct rewrite *rewrite, uintptr_t address, size_t size);

/* A program that made its code writable changes it itself, and would not expect us to protect it
 * again. Such code is to be left alone. */
bool rewrite_is_writable(const struct rewrite *rewrite);

/* `running` says that other threads may be in the code, if there are any. They see all of the
 * stores at once, at rewrite_finish. */
bool rewrite_begin(struct rewrite *rewrite, bool running);
void rewrite_store(const struct rewrite *rewrite, uintptr_t address, const void *bytes,
                   size_t size);
bool rewrite_finish(const struct rewrite *rewrite);

/* The pages never stop being executable, as other threads may be in them. */
bool rewrite_set_writable(uintptr_t address, size_t size, bool writable);

#endif
