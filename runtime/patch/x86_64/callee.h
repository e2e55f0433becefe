/* SPDX-License-Identifier: MIT */
/* Finds out how a hot arc's callee is counted, and what of it a stub can repeat.
 * Context: signal, for all. */
#ifndef ARCPROF_PATCH_X86_64_CALLEE_H
#define ARCPROF_PATCH_X86_64_CALLEE_H

#include "entry_list.h"
#include "excerpt.h"
#include "modules/modules.h"
#include "scratch.h"

/* What brings a callee's calls to the hook: an entry's stub, or else its own call of a -pg hook. */
struct callee {
    const struct entry *entry;
    struct hook_call hook;
};

/* What the stub of a direct call does in the callee's place. */
struct shortcut {
    /* For an entry, what follows its moved bytes. It is empty for a slot, and for a function that
     * is out of the stub's reach. */
    struct excerpt excerpt;
    bool has_scratch;
    struct scratch scratch;
    uint8_t before_count[SCRATCH_WINDOW]; /* the first scratch.offset bytes of an entry */
};

/* `address` is what the hook was told. False if the callee's code is not what we expect. */
bool callee_find(uintptr_t address, struct callee *callee);

/* False unless a direct call of `target` from `load` comes to the callee, and a stub can stand in
 * for all that it does up to the count. */
bool callee_find_shortcut(const struct callee *callee, const struct load *load, uintptr_t target,
                          struct shortcut *shortcut);

/* What a chain repeats after the count. */
void callee_excerpt(const struct callee *callee, struct excerpt *excerpt);

/* Where a jump to the callee's chain is to be written. */
uintptr_t callee_chain_origin(const struct callee *callee);

#endif
