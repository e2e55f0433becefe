/* SPDX-License-Identifier: MIT */
/* Picks the part of a function that its stub repeats. A jump back into the function costs more than
 * counting does, so where it can an excerpt runs on past the hook call, to a jump or return of the
 * function's own. There it holds no call, and touches no memory but the stack: the program's fault
 * handlers and unwinder do not know a stub's addresses. Context: signal, for all. */
#ifndef ARCPROF_PATCH_X86_64_EXCERPT_H
#define ARCPROF_PATCH_X86_64_EXCERPT_H

#include "instructions.h"

enum {
    PROLOGUE_LIMIT = 144, /* bytes before the hook call */
    EXCERPT_WINDOW = 384, /* bytes of a function that are read */
    EXCERPT_BODY = 64,    /* bytes copied from behind the hook call */
    EXCERPT_BRANCHES = 3,
    EXCERPT_PIECES = EXCERPT_BRANCHES + 3,
};

enum piece_end {
    PIECE_GOES_ON, /* into the next piece */
    PIECE_BRANCHES,
    PIECE_JUMPS,
    PIECE_RETURNS,
};

/* Instructions to copy as they are, and what follows them. */
struct piece {
    uint16_t offset, size; /* in the window */
    uint8_t end;           /* enum piece_end */
    uint8_t condition;     /* of a branch: the low four bits of its opcode */
    uintptr_t target;      /* of a branch or jump */
};

struct excerpt {
    uintptr_t address; /* of the window */
    size_t size;
    uint8_t window[EXCERPT_WINDOW];
    /* Between "push %rbp" and "mov %rsp, %rbp", where a stub can count without saving a register;
     * or 0. The first piece of a prologue ends there. */
    uint16_t rbp_free_at;
    uint32_t count;
    struct piece pieces[EXCERPT_PIECES];
};

/* For a call of the function from `entry` to `end`. False if its prologue would not work at another
 * address. `may_branch` says that the copy will lie within a branch's reach of the function. */
bool excerpt_from_entry(struct excerpt *excerpt, const struct hook_call *hook, uintptr_t entry,
                        uintptr_t end, bool may_branch);

/* Makes an excerpt that starts just after the hook call, for a copy that lies within a branch's
 * reach of the function. If nothing can be copied, the excerpt is only a jump back to that place.
 */
void excerpt_from(struct excerpt *excerpt, const struct hook_call *hook, uintptr_t end);

#endif
