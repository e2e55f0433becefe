/* SPDX-License-Identifier: MIT */
/* Lists a module's slots from its relocations. Context: signal, for all. */
#include "plan/slots.h"

#include <string.h>

#include "base/system.h"

enum { RESERVED_PLT_SLOTS = 3 };

static bool is_one_of(const char *name, const char *const *names)
{
    while (*names != NULL && strcmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

/* Whether the program's author could have meant a call of this name. */
static bool is_wanted(const char *name)
{
    static const char *const unwanted[] = {
        "mcount",
        "_mcount",
        "__fentry__",
        "__cyg_profile_func_enter",
        "__cyg_profile_func_exit",
        "monstartup",
        "__monstartup",
        "moncontrol",
        "_mcleanup",
        "__gmon_start__",
        "__libc_start_main",
        "__cxa_finalize",
        "_ITM_registerTMCloneTable",
        "_ITM_deregisterTMCloneTable",
        NULL,
    };
    static const char ours[] = "arcprof_";
    size_t same = 0;
    while (ours[same] != '\0' && name[same] == ours[same])
        same++;
    return ours[same] != '\0' && !is_one_of(name, unwanted);
}

static bool is_incidental(const char *name)
{
    static const char *const names[] = {"__cxa_atexit", "__stack_chk_fail", "abort", NULL};
    return is_one_of(name, names);
}

/* A relocation that names no symbol, and is resolved by one of the module's own IFUNCs. It can also
 * be for a pointer variable, which the program may change, so that is no slot. */
static enum slot_kind kind_of_ifunc(const struct dynamic *dynamic, const Elf64_Rela *relocation)
{
    if ((uintptr_t)relocation - (uintptr_t)dynamic->plt.items <
        dynamic->plt.count * sizeof *relocation)
        return SLOT_OF_PLT;
    /* lld lists the PLT's IFUNCs among the other relocations, in the order of their slots, which
     * follow the PLT's other slots. */
    const uintptr_t address = dynamic->module.bias + relocation->r_offset;
    const size_t index = (address - dynamic_address(dynamic, DT_PLTGOT)) / sizeof address;
    const size_t earlier = index - RESERVED_PLT_SLOTS - dynamic->plt.count;
    if (earlier <= (size_t)(relocation - dynamic->other.items) &&
        (relocation - earlier)->r_info == relocation->r_info &&
        (relocation - earlier)->r_offset == relocation->r_offset - earlier * sizeof address)
        return SLOT_OF_PLT;
    const Elf64_Phdr *const constant = segment_of_type(&dynamic->module, PT_GNU_RELRO);
    return constant != NULL &&
                   address - dynamic->module.bias - constant->p_vaddr < constant->p_memsz
               ? SLOT_OF_CODE
               : SLOT_NONE;
}

static struct slot slot_of(const struct dynamic *dynamic, const Elf64_Rela *relocation)
{
    const uintptr_t address = dynamic->module.bias + relocation->r_offset;
    struct slot slot = {0};
    const Elf64_Sym *const symbol = dynamic_symbol(dynamic, relocation);
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case R_X86_64_JUMP_SLOT:
    case R_AARCH64_JUMP_SLOT:
        slot.kind = SLOT_OF_PLT;
        break;
    case R_X86_64_GLOB_DAT:
    case R_AARCH64_GLOB_DAT: {
        /* A symbol that the linker saw no definition of has no type. */
        const unsigned type = symbol != NULL ? ELF64_ST_TYPE(symbol->st_info) : STT_OBJECT;
        if (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE)
            slot.kind = SLOT_OF_CODE;
        break;
    }
    case R_X86_64_IRELATIVE:
    case R_AARCH64_IRELATIVE:
        slot.kind = kind_of_ifunc(dynamic, relocation);
        break;
    default:
        break;
    }
    if (slot.kind == SLOT_NONE || address % sizeof address != 0 ||
        segment_bytes_at(&dynamic->module, address, PF_W) < sizeof address ||
        !is_wanted(dynamic_name(dynamic, symbol)))
        return (struct slot){0};
    slot.incidental = is_incidental(dynamic_name(dynamic, symbol));
    return slot;
}

/* The relocations that can be for a slot, as one list. */
static const Elf64_Rela *relocation_at(const struct dynamic *dynamic, size_t index)
{
    if (index < dynamic->plt.count)
        return &dynamic->plt.items[index];
    index -= dynamic->plt.count;
    return index < dynamic->other.count ? &dynamic->other.items[index] : NULL;
}

bool slots_open(struct slots *slots, const struct dynamic *dynamic, struct plan *plan)
{
    *slots = (struct slots){.dynamic = dynamic, .plan = plan};
    uintptr_t lowest = UINTPTR_MAX, highest = 0;
    bool worth_patching = false;
    const Elf64_Rela *relocation;
    for (size_t i = 0; (relocation = relocation_at(dynamic, i)) != NULL; i++) {
        const uintptr_t address = dynamic->module.bias + relocation->r_offset;
        if (worth_patching && address >= lowest && address <= highest)
            continue;
        const struct slot slot = slot_of(dynamic, relocation);
        if (slot.kind == SLOT_NONE)
            continue;
        worth_patching |= !slot.incidental;
        lowest = address < lowest ? address : lowest;
        highest = address > highest ? address : highest;
    }
    if (!worth_patching)
        return true;

    const size_t count = (highest - lowest) / sizeof lowest + 1;
    if ((slots->items = system_map(count * sizeof *slots->items)) == NULL)
        return false;
    slots->start = lowest;
    slots->count = count;
    for (size_t i = 0; (relocation = relocation_at(dynamic, i)) != NULL; i++) {
        const struct slot slot = slot_of(dynamic, relocation);
        const size_t index = (dynamic->module.bias + relocation->r_offset - lowest) / sizeof lowest;
        if (slot.kind == SLOT_NONE || index >= count || slots->items[index].kind != SLOT_NONE)
            continue;
        slots->items[index] = slot;
        slots->unplanned += slot.kind == SLOT_OF_PLT;
        slots->code_needed |= slot.kind == SLOT_OF_CODE;
    }
    return true;
}

void slots_close(struct slots *slots)
{
    if (slots->items != NULL)
        system_unmap(slots->items, slots->count * sizeof *slots->items);
}

/* The slot's entry in the plan. A new one is reached by detours alone. NULL if there is no memory.
 */
static struct plan_entry *entry_of(struct slots *slots, struct slot *slot)
{
    if (slot->entry == 0) {
        const struct plan_entry entry = {.slot = slots->start +
                                                 (size_t)(slot - slots->items) * sizeof(uintptr_t),
                                         .way = ENTRY_BY_DETOUR};
        if (!plan_add_entry(slots->plan, &entry)) {
            slots->out_of_memory = true;
            return NULL;
        }
        slot->entry = (uint32_t)slots->plan->entry_count;
    }
    return &slots->plan->entries[slot->entry - 1];
}

bool slots_plan_entry(struct slots *slots, struct slot *slot, uintptr_t start, uint8_t kept,
                      uint8_t moved)
{
    struct plan_entry *const entry = entry_of(slots, slot);
    if (entry == NULL || entry->way != ENTRY_BY_DETOUR)
        return false;
    entry->start = start;
    entry->way = ENTRY_BY_JUMP;
    entry->kept = kept;
    entry->moved = moved;
    slots->unplanned -= slot->kind == SLOT_OF_PLT;
    return true;
}

void slots_plan_detour(struct slots *slots, struct slot *slot, uintptr_t address,
                       enum detour_kind kind)
{
    if (entry_of(slots, slot) == NULL)
        return;
    const struct plan_detour detour = {.address = address, .entry = slot->entry - 1, .kind = kind};
    slots->out_of_memory |= !plan_add_detour(slots->plan, &detour);
}
