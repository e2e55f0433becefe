/* SPDX-License-Identifier: MIT */
/* Picks the part of a function that its stub repeats. Context: signal, for all. */
#include "excerpt.h"

#include <string.h>

#include "x86/decoder.h"

enum { ADDRESS_SIZE_PREFIX = 0x67 };

enum step_kind {
    STEP_FIXED,    /* has to run where it is */
    STEP_MOVABLE,  /* does the same at any address, but may fault */
    STEP_HARMLESS, /* and touches no memory but the stack */
    STEP_BRANCH,
    STEP_JUMP,
    STEP_RETURN,
};

struct step {
    enum step_kind kind;
    size_t next; /* the offset behind it */
    uint8_t condition;
    uintptr_t target;
};

/* Integer arithmetic and moves. Division can trap. */
static bool is_plain_one_byte(const struct x86_instruction *fields)
{
    const unsigned operation = fields->reg & 7;
    switch (fields->opcode) {
    case 0x00 ... 0x3f: /* add to cmp; the others among these do not decode */
    case 0x50 ... 0x5f: /* push, pop */
    case 0x63:          /* movslq */
    case 0x68 ... 0x6b: /* push a constant, imul */
    case 0x80 ... 0x85: /* arithmetic with a constant, test */
    case 0x88 ... 0x8b: /* mov */
    case 0x8d:          /* lea */
    case 0x90:          /* nop */
    case 0x98 ... 0x99: /* extend the sign */
    case 0xa8 ... 0xa9: /* test */
    case 0xb0 ... 0xbf: /* mov a constant */
    case 0xc0 ... 0xc1: /* shifts */
    case 0xc9:          /* leave */
    case 0xd0 ... 0xd3: /* shifts */
        return true;
    case 0xc6 ... 0xc7: /* mov a constant */
        return operation == 0;
    case 0xf6 ... 0xf7: /* test, not, neg, mul */
        return operation < 6;
    case 0xff: /* inc, dec, push */
        return operation < 2 || operation == 6;
    default:
        return false;
    }
}

/* Floating-point arithmetic can trap, so only its moves are here. */
static bool is_plain_two_byte(const struct x86_instruction *fields)
{
    switch (fields->opcode) {
    case 0x10 ... 0x11: /* vector moves */
    case 0x28 ... 0x29:
    case 0x6e ... 0x6f:
    case 0x7e ... 0x7f:
    case 0xd6:
    case 0x57: /* vector xor */
    case 0xef:
    case 0x1f:          /* nop */
    case 0x40 ... 0x4f: /* cmov */
    case 0x90 ... 0x9f: /* set */
    case 0xaf:          /* imul */
    case 0xb6 ... 0xb7: /* movz, movs */
    case 0xbe ... 0xbf:
        return true;
    case 0x1e: /* endbr64 */
        return !fields->is_memory && fields->reg == 7;
    default:
        return false;
    }
}

/* A function that calls __fentry__ need not keep its frame in rbp. */
static bool touches_only_stack(const struct x86_instruction *fields, const struct hook_call *hook)
{
    if (!fields->is_memory ||
        fields->opcode == (fields->map == X86_MAP_ONE_BYTE ? 0x8d : 0x1f)) /* lea, nop */
        return true;
    return !fields->is_vector && !fields->has_segment && !fields->short_address &&
           (fields->base == X86_RSP || (fields->base == X86_RBP && !hook->fentry));
}

static enum step_kind kind_of(const struct x86_instruction *fields, const struct hook_call *hook)
{
    const bool one_byte = fields->map == X86_MAP_ONE_BYTE, two_byte = fields->map == X86_MAP_0F;
    const uint8_t opcode = fields->opcode;
    /* Processors disagree on the length of a branch with an operand-size prefix. */
    if (!fields->short_operand && !fields->is_vector) {
        if ((one_byte && (opcode & 0xf0) == 0x70) || (two_byte && (opcode & 0xf0) == 0x80))
            return STEP_BRANCH;
        if (one_byte && (opcode == OPCODE_JUMP || opcode == 0xeb))
            return STEP_JUMP;
        if (one_byte && opcode == OPCODE_RETURN)
            return STEP_RETURN;
    }
    if (fields->base == X86_RIP)
        return STEP_FIXED;
    if (one_byte && (opcode == 0xd9 || opcode == 0xdb || opcode == 0xdd)) /* x87 loads and stores */
        return STEP_MOVABLE;
    if (!(one_byte && is_plain_one_byte(fields)) && !(two_byte && is_plain_two_byte(fields)))
        return STEP_FIXED;
    return touches_only_stack(fields, hook) ? STEP_HARMLESS : STEP_MOVABLE;
}

static struct step step_at(const struct excerpt *excerpt, const struct hook_call *hook,
                           size_t offset)
{
    struct x86_instruction fields;
    if (offset >= excerpt->size ||
        !x86_decode(X86_MODE_64, excerpt->window + offset, excerpt->size - offset, &fields))
        return (struct step){.kind = STEP_FIXED};
    return (struct step){.kind = kind_of(&fields, hook),
                         .next = offset + fields.length,
                         .condition = fields.opcode & 0xf,
                         .target = x86_target(&fields, excerpt->address + offset)};
}

static void open_window(struct excerpt *excerpt, const struct hook_call *hook, uintptr_t start,
                        uintptr_t end)
{
    const size_t left = end > start ? end - start : 0;
    const size_t size = left < EXCERPT_WINDOW ? left : EXCERPT_WINDOW;
    excerpt->address = start;
    excerpt->size = decode_copy_code(excerpt->window, start, size, hook->end) ? size : 0;
    excerpt->rbp_free_at = 0;
    excerpt->count = 0;
}

static uint16_t find_free_rbp(const uint8_t *prologue, size_t size)
{
    static const uint8_t endbr64[] = {X86_ENDBR64};
    static const uint8_t new_frame[] = {0x55, 0x48, 0x89, 0xe5}; /* push %rbp; mov %rsp, %rbp */
    const uint16_t start = size >= sizeof endbr64 && memcmp(prologue, endbr64, sizeof endbr64) == 0
                               ? sizeof endbr64
                               : 0;
    const bool found = size - start >= sizeof new_frame &&
                       memcmp(prologue + start, new_frame, sizeof new_frame) == 0;
    return found ? start + 1 : 0;
}

static bool add_prologue(struct excerpt *excerpt, const struct hook_call *hook)
{
    const size_t distance = hook->start - excerpt->address;
    if (distance > PROLOGUE_LIMIT || distance > excerpt->size)
        return false;
    size_t size = 0;
    while (size < distance &&
           !(size == distance - 1 && excerpt->window[size] == ADDRESS_SIZE_PREFIX)) {
        const struct step step = step_at(excerpt, hook, size);
        if ((step.kind != STEP_MOVABLE && step.kind != STEP_HARMLESS) || step.next > distance)
            return false;
        size = step.next;
    }
    const uint16_t cut = excerpt->rbp_free_at = find_free_rbp(excerpt->window, size);
    excerpt->pieces[excerpt->count++] = (struct piece){.size = cut};
    excerpt->pieces[excerpt->count++] = (struct piece){.offset = cut, .size = (uint16_t)size - cut};
    return true;
}

/* Adds a path from behind the hook call, and returns whether it ends in a jump or return. Bit n of
 * `turns` says to take the nth branch, so that the copy leaves on the opposite condition. */
static bool add_path(struct excerpt *excerpt, const struct hook_call *hook, unsigned branches,
                     unsigned turns)
{
    size_t offset = hook->end - excerpt->address, room = EXCERPT_BODY;
    for (;; branches--, turns >>= 1) {
        size_t end = offset;
        struct step step;
        while ((step = step_at(excerpt, hook, end)).kind == STEP_HARMLESS &&
               step.next - offset <= room)
            end = step.next;
        struct piece *const piece = &excerpt->pieces[excerpt->count++];
        *piece = (struct piece){.offset = (uint16_t)offset,
                                .size = (uint16_t)(end - offset),
                                .condition = step.condition,
                                .target = step.target};
        if (step.kind == STEP_RETURN || step.kind == STEP_JUMP) {
            piece->end = step.kind == STEP_RETURN ? PIECE_RETURNS : PIECE_JUMPS;
            return true;
        }
        if (step.kind != STEP_BRANCH || branches == 0)
            return false;

        piece->end = PIECE_BRANCHES;
        room -= piece->size;
        offset = step.next;
        if (turns & 1) {
            offset = step.target - excerpt->address;
            if (offset < step.next || offset >= excerpt->size)
                return false;
            piece->condition ^= 1;
            piece->target = excerpt->address + step.next;
        }
    }
}

/* Adds the first path that ends in a jump or return of the function's own. If there is none,
 * nothing is copied: a copy that had to jump back anyway would make the stub larger, and no
 * quicker. */
static void add_body(struct excerpt *excerpt, const struct hook_call *hook, unsigned branches)
{
    const uint32_t count = excerpt->count;
    for (unsigned turns = 0; turns < 1U << branches; turns++) {
        if (add_path(excerpt, hook, branches, turns))
            return;
        excerpt->count = count;
    }
    excerpt->pieces[excerpt->count++] =
        (struct piece){.offset = (uint16_t)(hook->end - excerpt->address),
                       .end = PIECE_JUMPS,
                       .target = hook->end};
}

bool excerpt_from_entry(struct excerpt *excerpt, const struct hook_call *hook, uintptr_t entry,
                        uintptr_t end, bool may_branch)
{
    open_window(excerpt, hook, entry, end);
    if (!add_prologue(excerpt, hook))
        return false;
    add_body(excerpt, hook, may_branch ? EXCERPT_BRANCHES : 0);
    return true;
}

void excerpt_from(struct excerpt *excerpt, const struct hook_call *hook, uintptr_t end)
{
    open_window(excerpt, hook, hook->end, end);
    add_body(excerpt, hook, EXCERPT_BRANCHES);
}
