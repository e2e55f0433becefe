/* SPDX-License-Identifier: MIT */
/* Generates each kind of stub. All keep every register that the program can see, and leave the
 * stack pointer alone while they count. That of a hot arc falls back on the hook where the thread
 * has no counter for it. Context: signal, for all. */
#ifndef ARCPROF_PATCH_X86_64_STUBS_H
#define ARCPROF_PATCH_X86_64_STUBS_H

#include "callee.h"
#include "emit.h"

enum {
    CHAIN_LINKS = STUB_COUNTER_LIMIT,
    ENTRY_STUB_SIZE = 40, /* at most, and the moved instructions */
    ENTRY_STUB_SPANS = 3, /* likewise */
};

/* The callers that one callee counts without the hook, hottest first. */
struct chain {
    struct callee callee;
    uint32_t length;
    uint32_t counters[CHAIN_LINKS];
    uintptr_t sites[CHAIN_LINKS];
};

/* The addresses of the hooks that all of an area's entry stubs share. They come first. */
void stub_write_hook_addresses(struct code *code);

/* Writes the stub that calls the hook for an entry, and fills in the entry's addresses.
 * `called` is where the call led that ENTRY_BY_CALL takes over. */
void stub_write_entry(struct code *code, struct entry *entry, uintptr_t called);

/* Writes the stub that a direct call is pointed at. It counts the call, repeats what the callee
 * does before its count, and goes on with the excerpt. Returns where it starts. */
uintptr_t stub_write_direct(struct code *code, uint32_t counter, const struct callee *callee,
                            const struct shortcut *shortcut);

/* Writes the stub that a callee jumps to in place of the hook. It finds the return address among
 * the chain's sites, counts, and jumps back. For the first site it runs the excerpt instead.
 * Returns where it starts. */
uintptr_t stub_write_chain(struct code *code, const struct chain *chain,
                           const struct excerpt *excerpt);

#endif
