/* SPDX-License-Identifier: MIT */
/* Follows a loaded slot through a function. Whatever is not understood counts as seeing the value.
 * Context: signal, for all. */
#include "plan/x86_64/loaded_slot.h"

#include "plan/x86_64/effects.h"
#include "plan/x86_64/idioms.h"

enum { PLACE_LIMIT = 512, STEP_LIMIT = 8192 };

/* An instruction that control can reach, and the registers that then hold the value. */
struct place {
    uint32_t offset; /* in the function */
    uint16_t holders;
};

struct walk {
    struct unwind_tables *tables;
    const struct eh_entry *function;
    struct place places[PLACE_LIMIT];
    uint32_t place_count, steps;
    bool called, seen;
    bool lost; /* some path could not be followed */
};

/* clang puts a label that is never reached at the very end of a function, where padding follows. */
static bool is_unreachable(struct walk *walk, uintptr_t address)
{
    struct eh_entry next;
    return address == walk->function->code.start + walk->function->code.size &&
           !unwind_tables_find(walk->tables, address, &next);
}

static void add_place(struct walk *walk, uintptr_t address, uint16_t holders)
{
    if (holders == 0 || is_unreachable(walk, address))
        return;
    const struct place place = {(uint32_t)(address - walk->function->code.start), holders};
    for (uint32_t i = 0; i < walk->place_count; i++)
        if (walk->places[i].offset == place.offset && (holders & ~walk->places[i].holders) == 0)
            return;
    if (address_range_has(walk->function->code, address) && walk->place_count < PLACE_LIMIT)
        walk->places[walk->place_count++] = place;
    else
        walk->lost = true;
}

struct throwing_call {
    struct walk *walk;
    uintptr_t address;
    uint16_t holders;
};

static void add_landing_pad(struct address_range calls, uintptr_t pad, void *pointer)
{
    const struct throwing_call *const call = pointer;
    if (address_range_has(calls, call->address))
        add_place(call->walk, pad, call->holders);
}

/* Returns the holders that outlast the call. gcc may keep a value in any register across a direct
 * call, if it knows the callee. */
static uint16_t pass_call(struct walk *walk, uintptr_t address, bool direct, uint16_t holders)
{
    walk->seen |= holders & (direct ? CALLER_SAVED : ARGUMENTS);
    struct throwing_call call = {walk, address, holders & CALLEE_SAVED};
    if (call.holders != 0 &&
        !unwind_tables_visit_pads(walk->tables, walk->function, add_landing_pad, &call))
        walk->lost = true;
    return call.holders;
}

/* Returns the holders at the next instruction. */
static uint16_t step(struct walk *walk, uintptr_t address,
                     const struct x86_instruction *instruction, uint16_t holders)
{
    const enum x86_flow flow = instruction->flow;
    const bool calls_value = (flow == X86_FLOW_CALL_INDIRECT || flow == X86_FLOW_JUMP_INDIRECT) &&
                             !instruction->is_memory && holders & bit_of(instruction->base);
    const struct effect effect = calls_value ? (struct effect){0} : effect_of(instruction);
    walk->called |= calls_value;
    walk->seen |= holders & effect.reads;
    holders = holders & effect.copies ? holders | effect.replaces : holders & ~effect.replaces;

    switch (flow) {
    case X86_FLOW_NEXT:
        walk->lost |= idiom_is_xbegin(instruction);
        return holders;
    case X86_FLOW_CALL:
    case X86_FLOW_CALL_INDIRECT:
        return pass_call(walk, address, flow == X86_FLOW_CALL, holders);
    case X86_FLOW_BRANCH:
        add_place(walk, address + instruction->length, holders);
        /* fall through */
    case X86_FLOW_JUMP:
        /* A tail call with the address as an argument is common, and hides no call by name. */
        if (holders & ARGUMENTS &&
            !address_range_has(walk->function->code, x86_target(instruction, address)))
            walk->seen = true;
        else
            add_place(walk, x86_target(instruction, address), holders);
        return 0;
    case X86_FLOW_JUMP_INDIRECT: /* a tail call, or a jump through a table */
        walk->seen |= holders & ARGUMENTS;
        walk->lost |= !calls_value && holders != 0;
        return 0;
    case X86_FLOW_RETURN:
        walk->seen |= holders & (RAX | RDX);
        return 0;
    default:
        walk->lost |= !idiom_ends_flow(instruction);
        return 0;
    }
}

/* A path that runs off the function's end has gone through a call that does not return. */
static void follow_from(struct walk *walk, struct place place)
{
    const struct address_range code = walk->function->code;
    while (place.holders != 0 && place.offset < code.size) {
        const uintptr_t address = code.start + place.offset;
        struct x86_instruction instruction;
        if (++walk->steps > STEP_LIMIT || !x86_decode(X86_MODE_64, (const uint8_t *)address,
                                                      code.size - place.offset, &instruction)) {
            walk->lost = true;
            return;
        }
        place.holders = step(walk, address, &instruction, place.holders);
        place.offset += instruction.length;
        if (place.offset == code.size && !idiom_is_call(&instruction))
            walk->lost |= place.holders != 0;
    }
}

enum loaded_slot_fate loaded_slot_follow(struct unwind_tables *tables,
                                         const struct eh_entry *function, uintptr_t next,
                                         uint8_t loaded_register)
{
    struct walk walk = {.tables = tables, .function = function};
    add_place(&walk, next, bit_of(loaded_register));
    for (uint32_t i = 0; i < walk.place_count; i++)
        follow_from(&walk, walk.places[i]);
    if (walk.called)
        return walk.seen || walk.lost ? LOADED_SLOT_MISSED : LOADED_SLOT_ONLY_CALLED;
    return walk.lost && !walk.seen ? LOADED_SLOT_MISSED : LOADED_SLOT_NOT_CALLED;
}
