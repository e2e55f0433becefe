/* SPDX-License-Identifier: MIT */
/* What to change in a module's code so that its calls are counted. Making a plan only reads the
 * module, and trusts nothing in it; patch/ carries the plan out. Context: signal, for all. */
#ifndef ARCPROF_PLAN_PLAN_H
#define ARCPROF_PLAN_PLAN_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

#include "format_counted.h"

/* A module as it is mapped. The loader may not have relocated it yet. */
struct plan_module {
    uintptr_t bias;
    const Elf64_Phdr *headers;
    size_t header_count;
};

enum { ENTRY_MOVED_LIMIT = 96 };

/* How control gets from an entry to the stub that counts it. */
enum entry_way {
    ENTRY_BY_JUMP, /* a 5-byte jump in place of the moved bytes, and of free padding behind them */
    ENTRY_BY_HOP,  /* a 2-byte jump there, to a 5-byte jump in the padding at `hop` */
    ENTRY_BY_CALL, /* nothing moves: the direct call after the kept bytes is pointed at the stub */
    ENTRY_BY_DETOUR, /* a slot with no PLT entry: only detours lead to its stub */
};

/* A place where calls are counted: a function, or the way to a library function through a slot of
 * the GOT. Its stub counts by the return address, and then repeats the moved instructions. Those
 * may have operands relative to rip, and branches, also to each other; they hold no call, system
 * call, loop, jrcxz or xbegin. The stub of a slot ends with a jump through the slot instead. */
struct plan_entry {
    uintptr_t start; /* where callers arrive; 0 for ENTRY_BY_DETOUR */
    uintptr_t slot;  /* 0 for a function */
    uintptr_t hop;
    uint8_t way;   /* enum entry_way */
    uint8_t kept;  /* bytes at the start that stay where they are, such as endbr64 */
    uint8_t moved; /* bytes of whole instructions after those */
    uint8_t depth; /* ENTRY_BY_CALL: how far the kept bytes have lowered the stack pointer */
};

enum detour_kind {
    /* A jump or branch back to its function's first instruction, which must go past the count. One
     * with a 32-bit distance is pointed at the stub; a short one at a 5-byte jump at `hop`. */
    DETOUR_LOOP,
    DETOUR_CALL, /* call *slot(%rip) becomes a call of the stub, with the same return address */
    DETOUR_JUMP, /* jmp *slot(%rip) becomes a jump to it */
    DETOUR_LOAD, /* mov slot(%rip), %reg, which is only ever called, loads the stub's address */
};

/* One instruction that is pointed at an entry's stub. It may be among an entry's moved bytes. */
struct plan_detour {
    uintptr_t address;
    uintptr_t hop;
    uint32_t entry; /* an index in plan.entries */
    uint8_t kind;   /* enum detour_kind */
};

/* All zeros is an empty plan. Each planner adds to it. The entries of slots come together, and
 * so do those of functions, in the order of their addresses. */
struct plan {
    struct plan_entry *entries;
    struct plan_detour *detours;
    struct format_left_alone *left_alone;
    size_t entry_count, detour_count, left_alone_count;
    size_t entry_capacity, detour_capacity, left_alone_capacity;
    uint32_t slots_left_alone;
};

/* Each returns why it could plan nothing, and has then added nothing; or FORMAT_REASON_NONE. */

/* Plans the counting of every function that has an unwind entry and calls no -pg hook. */
enum format_reason plan_functions(const struct plan_module *module, struct plan *plan);

/* Plans the counting of calls through the module's GOT. Each change is to one whole instruction, so
 * it can be made while the module runs. */
enum format_reason plan_library_calls(const struct plan_module *module, struct plan *plan);

/* These are false if there is no memory. */
bool plan_add_entry(struct plan *plan, const struct plan_entry *entry);
bool plan_add_detour(struct plan *plan, const struct plan_detour *detour);
bool plan_add_left_alone(struct plan *plan, const struct format_left_alone *function);

void plan_free(struct plan *plan);

#endif
