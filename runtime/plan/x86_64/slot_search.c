/* SPDX-License-Identifier: MIT */
/* Finds the instructions that call, jump through or load a slot. It searches the bytes for a slot's
 * distance, which is fast, and decodes only the functions that have one. Context: signal, for all.
 */
#include <string.h>

#include "plan/slots.h"
#include "plan/x86_64/idioms.h"
#include "plan/x86_64/loaded_slot.h"

enum { OPCODE_INDIRECT = 0xff, OPCODE_LOAD = 0x8b, MODRM_CALL = 0x15, MODRM_JUMP = 0x25 };
enum { REX_W = 8, USE_SIZE = 6, PLT_ALIGNMENT = 8 };

typedef uint64_t __attribute__((may_alias, aligned(1))) any_word;
typedef int32_t __attribute__((may_alias, aligned(1))) any_distance;

struct search {
    struct slots *slots;
    bool whole_code; /* else only PLT entries are wanted */
    struct unwind_tables tables;
    struct eh_entry function; /* the one that was last looked at */
    uintptr_t decoded;        /* an instruction in it, at or before the next use */
};

static bool has_bytes(const struct search *search, uintptr_t address, const char *bytes,
                      size_t size)
{
    return segment_bytes_at(&search->slots->dynamic->module, address, PF_X) >= size &&
           memcmp((const void *)address, bytes, size) == 0;
}

/* Plans the jump whose opcode is at `use` as a PLT entry, if it has the shape of one:
 *     [endbr64]  [mov $index, %r11d]  [bnd] jmp *slot(%rip)
 * The mov is mold's, for lazy binding. */
static bool plan_as_plt_entry(struct search *search, struct slot *slot, uintptr_t use)
{
    enum { MOV_SIZE = 6, ENDBR_SIZE = 4 };
    uintptr_t start = use;
    if (start % 2 != 0 && has_bytes(search, start - 1, "\xf2", 1))
        start--;
    const uintptr_t jump = start;
    if (start % 4 != 0 && has_bytes(search, start - MOV_SIZE, "\x41\xbb", 2))
        start -= MOV_SIZE;
    if (start % PLT_ALIGNMENT != 0 && has_bytes(search, start - ENDBR_SIZE, "\xf3\x0f\x1e\xfa", 4))
        start -= ENDBR_SIZE;
    return start % PLT_ALIGNMENT == 0 &&
           slots_plan_entry(search->slots, slot, start, (uint8_t)(jump - start),
                            (uint8_t)(use + USE_SIZE - jump));
}

/* Makes the function that holds `address` the current one. False if it has no unwind entry. */
static bool enter_function(struct search *search, uintptr_t address)
{
    if (address_range_has(search->function.code, address))
        return true;
    if (!unwind_tables_find(&search->tables, address, &search->function)) {
        search->function.code.size = 0;
        return false;
    }
    search->decoded = search->function.code.start;
    return true;
}

/* Whether the current function is a table of PLT entries, which is how GNU ld describes .plt.got.
 * A real function that begins with a jump through a slot has nothing behind the jump. */
static bool function_is_plt(const struct search *search)
{
    const struct address_range code = search->function.code;
    uintptr_t next;
    return code.size % PLT_ALIGNMENT == 0 &&
           idiom_slot_jumped_through(code.start, code.start + code.size, &next) != 0 &&
           next < code.start + code.size;
}

/* Decodes the current function up to the instruction that holds `use`, and leaves `decoded` at its
 * start. False if the function holds something other than instructions before that. */
static bool decode_up_to(struct search *search, uintptr_t use, struct x86_instruction *instruction)
{
    const uintptr_t end = search->function.code.start + search->function.code.size;
    while (x86_decode(X86_MODE_64, (const uint8_t *)search->decoded, end - search->decoded,
                      instruction)) {
        if (search->decoded + instruction->length > use)
            return true;
        search->decoded += instruction->length;
    }
    return false;
}

/* The function may call through the slot elsewhere too, and that count must not pass for whole. */
static void leave_load_alone(struct search *search, struct slot *slot,
                             const struct x86_instruction *load)
{
    struct slots *const slots = search->slots;
    slots_miss(slots, slot);
    slots->out_of_memory |= !plan_add_left_alone(
        slots->plan, &(struct format_left_alone){search->decoded - slots->dynamic->module.bias,
                                                 load->length, FORMAT_REASON_LOADED_SLOT});
}

static void plan_load(struct search *search, struct slot *slot, const struct x86_instruction *load)
{
    const enum loaded_slot_fate fate = loaded_slot_follow(
        &search->tables, &search->function, search->decoded + load->length, load->reg);
    if (fate == LOADED_SLOT_ONLY_CALLED && load->rex & REX_W)
        slots_plan_detour(search->slots, slot, search->decoded, DETOUR_LOAD);
    else if (fate != LOADED_SLOT_NOT_CALLED)
        leave_load_alone(search, slot, load);
}

static void plan_use_in_code(struct search *search, struct slot *slot, uintptr_t use)
{
    const uint8_t *const bytes = (const uint8_t *)use;
    const bool is_load = bytes[0] == OPCODE_LOAD;
    const bool is_jump = !is_load && bytes[1] == MODRM_JUMP;
    const bool known = enter_function(search, use);
    if (is_jump && (!known || function_is_plt(search)) && plan_as_plt_entry(search, slot, use))
        return;
    struct x86_instruction instruction;
    if (!known || !decode_up_to(search, use, &instruction)) {
        if (!is_load)
            slots_miss(search->slots, slot);
        return;
    }
    /* The bytes may only look like a use, inside or across other instructions. */
    if (search->decoded + instruction.length != use + USE_SIZE || instruction.base != X86_RIP ||
        instruction.opcode != bytes[0] || instruction.map != X86_MAP_ONE_BYTE ||
        instruction.has_segment || instruction.short_address)
        return;
    if (is_load)
        plan_load(search, slot, &instruction);
    else
        slots_plan_detour(search->slots, slot, search->decoded,
                          is_jump ? DETOUR_JUMP : DETOUR_CALL);
}

/* Looks at USE_SIZE bytes that could be an opcode, a ModRM byte and a distance. */
static inline void consider(struct search *search, uintptr_t use)
{
    const uint8_t *const bytes = (const uint8_t *)use;
    const intptr_t distance = *(const any_distance *)(bytes + 2);
    struct slot *const slot = slots_find(search->slots, use + USE_SIZE + (uintptr_t)distance);
    if (slot == NULL)
        return;
    const bool is_jump = bytes[0] == OPCODE_INDIRECT && bytes[1] == MODRM_JUMP;
    const bool is_call = bytes[0] == OPCODE_INDIRECT && bytes[1] == MODRM_CALL;
    const bool is_load = bytes[0] == OPCODE_LOAD && (bytes[1] & 0xc7) == 0x05;
    if (slot->kind == SLOT_OF_PLT && is_jump)
        plan_as_plt_entry(search, slot, use);
    else if (slot->kind == SLOT_OF_CODE && search->whole_code && (is_jump || is_call || is_load))
        plan_use_in_code(search, slot, use);
}

/* The top bit of each of eight bytes that may be one of the two opcodes, followed by a ModRM byte
 * for an operand relative to rip. */
static inline uint64_t candidates_at(uintptr_t address)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    const uint64_t opcodes = *(const any_word *)address, modrms = *(const any_word *)(address + 1);
    const uint64_t wrong = (~opcodes & OPCODE_LOAD * each) | ((modrms & 0xc7 * each) ^ 0x05 * each);
    return (wrong - each) & ~wrong & 0x80 * each;
}

static void search_bytes(struct search *search, uintptr_t start, size_t size)
{
    const uintptr_t end = start + size;
    uintptr_t address = start;
    for (; end - address >= sizeof(any_word) + USE_SIZE; address += sizeof(any_word))
        for (uint64_t found = candidates_at(address); found != 0; found &= found - 1)
            consider(search, address + (unsigned)__builtin_ctzll(found) / 8);
    for (; end - address >= USE_SIZE; address++)
        consider(search, address);
}

void slots_search_plt(struct slots *slots, uintptr_t start, size_t size)
{
    search_bytes(&(struct search){.slots = slots}, start, size);
}

void slots_search_code(struct slots *slots, uintptr_t start, size_t size)
{
    struct search search = {.slots = slots, .whole_code = true};
    unwind_tables_open(&search.tables, &slots->dynamic->module);
    search_bytes(&search, start, size);
}
