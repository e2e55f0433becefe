/* SPDX-License-Identifier: MIT */
/* Finds the PLT's entries, and the calls that go past the PLT. Context: signal, for all. */
#include <string.h>

#include "plan/aarch64/plt.h"
#include "plan/slots.h"

#define A64_NOP UINT32_C(0xd503201f)
#define A64_BR_X17 UINT32_C(0xd61f0220)
#define A64_PUSH_X16_X30 UINT32_C(0xa9bf7bf0)

enum { X16 = 16, X17 = 17, REGISTERS = 32 };

/* `count` bits of an instruction, from bit `low` up. */
static uint32_t field(uint32_t instruction, unsigned low, unsigned count)
{
    return instruction >> low & ((1U << count) - 1);
}

static unsigned target_register(uint32_t instruction)
{
    return field(instruction, 0, 5);
}

static unsigned base_register(uint32_t instruction)
{
    return field(instruction, 5, 5);
}

static bool is_adrp(uint32_t instruction)
{
    return (instruction & 0x9f000000) == 0x90000000;
}

static uintptr_t page_of_adrp(const uint32_t *adrp)
{
    const uint32_t pages = field(*adrp, 5, 19) << 2 | field(*adrp, 29, 2), sign = 1U << 20;
    return (((uintptr_t)adrp >> 12) + (pages ^ sign) - sign) << 12;
}

/* ldr xT, [xN, offset] */
static bool is_load(uint32_t instruction)
{
    return (instruction & 0xffc00000) == 0xf9400000;
}

static uint32_t offset_of_load(uint32_t instruction)
{
    return field(instruction, 10, 12) * (uint32_t)sizeof(uint64_t);
}

/* br or blr */
static bool is_branch_to_register(uint32_t instruction)
{
    return (instruction & 0xffdffc1f) == 0xd61f0000;
}

/* bl, blr or ret, after which x0 to x17 hold nothing from before. */
static bool ends_temporaries(uint32_t instruction)
{
    return (instruction & 0xfc000000) == 0x94000000 || (instruction & 0xfffffc1f) == 0xd63f0000 ||
           (instruction & 0xfffffc1f) == 0xd65f0000;
}

/* The instructions of a PLT entry from its adrp to its br, which the header has too. */
struct slot_jump {
    uintptr_t slot;
    bool authenticates;
    size_t length;
};

static bool read_slot_jump(const uint32_t *code, const uint32_t *end, struct slot_jump *jump)
{
    if (end - code < 4 || !is_adrp(code[0]) || target_register(code[0]) != X16 ||
        !is_load(code[1]) || target_register(code[1]) != X17 || base_register(code[1]) != X16)
        return false;
    const uint32_t offset = offset_of_load(code[1]), add_to_x16 = 0x91000210;
    jump->slot = page_of_adrp(code) + offset;
    jump->authenticates = code[3] == A64_AUTIA1716;
    jump->length = jump->authenticates ? 5 : 4;
    return code[2] == (add_to_x16 | offset << 10) && code + jump->length <= end &&
           code[jump->length - 1] == A64_BR_X17;
}

/* mold pads with brk, and the other linkers with nop. */
static bool is_padding(uint32_t instruction)
{
    return instruction == A64_NOP || (instruction & 0xffe0001f) == 0xd4200000;
}

/* The header jumps through the third word of the PLT's part of the GOT, to the lazy resolver. */
static bool is_header(const struct slots *slots, const uint32_t *code, const uint32_t *end)
{
    if ((size_t)(end - code) < PLT_HEADER_SIZE / sizeof *code)
        return false;
    const uint32_t *const push = code + (code[0] == A64_BTI_C);
    const uint32_t *const padding = code + PLT_PADDING_OFFSET / sizeof *code;
    struct slot_jump jump;
    return *push == A64_PUSH_X16_X30 && read_slot_jump(push + 1, padding, &jump) &&
           jump.slot == dynamic_address(slots->dynamic, DT_PLTGOT) + 2 * sizeof(uintptr_t) &&
           is_padding(padding[0]) && is_padding(padding[1]);
}

/* Plans the entries that follow a header. All must be of one kind, as they share a hook. */
static void plan_entries(struct slots *slots, const uint32_t *header, const uint32_t *end)
{
    const uintptr_t padding = (uintptr_t)header + PLT_PADDING_OFFSET;
    size_t first_length = 0;
    for (const uint32_t *code = header + PLT_HEADER_SIZE / sizeof *code;
         code < end && slots->unplanned > 0; code++) {
        struct slot_jump jump;
        if (!read_slot_jump(code, end, &jump))
            continue;
        const uint32_t *const start = code - (code[-1] == A64_BTI_C);
        const uint32_t *const replaced = code + (jump.authenticates ? 3 : 1);
        if (first_length == 0)
            first_length = jump.length;
        if (jump.length != first_length || (uintptr_t)replaced - padding >= PLT_LOAD_REACH)
            return;
        struct slot *const slot = slots_find(slots, jump.slot);
        if (slot != NULL && slot->kind == SLOT_OF_PLT &&
            slots_plan_entry(slots, slot, (uintptr_t)start,
                             (uint8_t)((uintptr_t)replaced - (uintptr_t)start), sizeof *code))
            slots->plan->entries[slot->entry - 1].hop = padding;
    }
}

/* A function with a variant calling convention may take arguments in SVE registers, or run in
 * streaming mode. Any system call that the hook makes would destroy those. */
static void leave_variant_calls_alone(struct slots *slots)
{
    const struct dynamic *const dynamic = slots->dynamic;
    for (const Elf64_Rela *relocation = dynamic->plt.items;
         relocation < dynamic->plt.items + dynamic->plt.count; relocation++) {
        const Elf64_Sym *const symbol = dynamic_symbol(dynamic, relocation);
        struct slot *const slot = slots_find(slots, dynamic->module.bias + relocation->r_offset);
        if (symbol == NULL || !(symbol->st_other & STO_AARCH64_VARIANT_PCS) || slot == NULL ||
            slot->kind != SLOT_OF_PLT)
            continue;
        slots_miss(slots, slot);
        slot->kind = SLOT_NONE;
        slots->unplanned--;
    }
}

void slots_search_plt(struct slots *slots, uintptr_t start, size_t size)
{
    if (start % sizeof(uint32_t) != 0)
        return;
    leave_variant_calls_alone(slots);
    const uint32_t *code = (const uint32_t *)start, *const end = code + size / sizeof *code;
    while (code < end && !is_header(slots, code, end))
        code++;
    if (code < end)
        plan_entries(slots, code, end);
}

/* Code built with -fno-plt loads a slot and branches to the register, perhaps much later. Those
 * calls are not counted. To tell them from loads that only take a function's address, this follows
 * what was last loaded into each register, in the order of the code. */
static void note_calls_past_plt(struct slots *slots, const uint32_t *code, const uint32_t *end)
{
    uintptr_t pages[REGISTERS] = {0};
    struct slot *loaded[REGISTERS] = {0};
    for (; code < end; code++) {
        const unsigned target = target_register(*code), base = base_register(*code);
        if (is_adrp(*code)) {
            pages[target] = page_of_adrp(code);
            loaded[target] = NULL;
        } else if (is_load(*code)) {
            loaded[target] = slots_find(slots, pages[base] + offset_of_load(*code));
            pages[target] = 0;
        } else if ((*code & 0xffe0ffe0) == 0xaa0003e0) { /* mov xT, xM */
            loaded[target] = loaded[field(*code, 16, 5)];
            pages[target] = pages[field(*code, 16, 5)];
        } else if (is_branch_to_register(*code) && loaded[base] != NULL &&
                   loaded[base]->kind == SLOT_OF_CODE) {
            slots_miss(slots, loaded[base]);
        }
        if (ends_temporaries(*code))
            memset(loaded, 0, (X17 + 1) * sizeof(uintptr_t));
    }
}

void slots_search_code(struct slots *slots, uintptr_t start, size_t size)
{
    slots_search_plt(slots, start, size);
    const uint32_t *const code = (const uint32_t *)start;
    if (start % sizeof *code == 0)
        note_calls_past_plt(slots, code, code + size / sizeof *code);
}
