/* SPDX-License-Identifier: MIT */
/* Plans the counting of a module's library calls. Every -pg process pays for this as it starts, so
 * it reads as little of the code as it can. Context: signal, for all. */
#include "plan/slots.h"

/* No linker spends more than ROOM_FOR_ENTRY on a function's PLT entries. The margin is for the
 * PLT's header, for .init and .fini, and for the entries that are left out. */
enum { ROOM_FOR_ENTRY = 48, MARGIN = 4096 };

static bool is_code(const Elf64_Phdr *header)
{
    return header->p_type == PT_LOAD && (header->p_flags & (PF_R | PF_X)) == (PF_R | PF_X);
}

static void search_near(struct slots *slots, uintptr_t start, size_t size)
{
    const size_t readable = segment_bytes_at(&slots->dynamic->module, start, PF_X);
    if (slots->unplanned > 0)
        slots_search_plt(slots, start, size < readable ? size : readable);
}

/* No table in memory says where the PLT is. Linkers put it behind .init, or at either end of an
 * executable segment. All of the code is searched only if some entry is not found there. */
static void search_for_plt(struct slots *slots)
{
    const struct plan_module *const module = &slots->dynamic->module;
    const size_t room = MARGIN + ROOM_FOR_ENTRY * slots->dynamic->plt.count;
    search_near(slots, dynamic_address(slots->dynamic, DT_INIT), room);
    const Elf64_Phdr *const end = module->headers + module->header_count;
    for (const Elf64_Phdr *header = module->headers; header < end; header++) {
        if (!is_code(header) || header->p_memsz <= 2 * room)
            continue;
        search_near(slots, module->bias + header->p_vaddr, room);
        search_near(slots, module->bias + header->p_vaddr + header->p_memsz - room, room);
    }
    for (const Elf64_Phdr *header = module->headers; header < end; header++)
        if (is_code(header))
            search_near(slots, module->bias + header->p_vaddr, header->p_memsz);
}

static void search_all_code(struct slots *slots)
{
    const struct plan_module *const module = &slots->dynamic->module;
    for (size_t i = 0; i < module->header_count; i++) {
        const uintptr_t start = module->bias + module->headers[i].p_vaddr;
        if (is_code(&module->headers[i]))
            slots_search_code(slots, start, segment_bytes_at(module, start, PF_X));
    }
}

/* Says why the search failed, or else adds up the slots that it left alone. */
static enum format_reason judge(const struct slots *slots, size_t slots_of_plt)
{
    if (slots->out_of_memory)
        return FORMAT_REASON_NO_MEMORY;
    if (slots_of_plt > 0 && slots->unplanned == slots_of_plt)
        return FORMAT_REASON_STRANGE_PLT;
    slots->plan->slots_left_alone += (uint32_t)(slots->unplanned + slots->missed);
    return FORMAT_REASON_NONE;
}

enum format_reason plan_library_calls(const struct plan_module *module, struct plan *plan)
{
    struct dynamic dynamic;
    struct slots slots;
    dynamic_open(module, &dynamic);
    if (!slots_open(&slots, &dynamic, plan))
        return FORMAT_REASON_NO_MEMORY;
    const size_t slots_of_plt = slots.unplanned;
    const size_t entries_before = plan->entry_count, detours_before = plan->detour_count;
    const size_t left_alone_before = plan->left_alone_count;
    if (slots.code_needed)
        search_all_code(&slots);
    else if (slots.unplanned > 0)
        search_for_plt(&slots);
    const enum format_reason reason = judge(&slots, slots_of_plt);
    if (reason != FORMAT_REASON_NONE) {
        plan->entry_count = entries_before;
        plan->detour_count = detours_before;
        plan->left_alone_count = left_alone_before;
    }
    slots_close(&slots);
    return reason;
}
