/* SPDX-License-Identifier: MIT */
/* Finds the entries that were installed. */
#include "entry_list.h"

#include "stub_memory.h"

struct entry *entry_list_function_at(const struct entry_list *list, uintptr_t address)
{
    size_t next = 0;
    for (size_t high = list->function_count; next < high;) {
        const size_t middle = (next + high) / 2;
        if (list->functions[middle].plan.start <= address)
            next = middle + 1;
        else
            high = middle;
    }
    return next > 0 ? &list->functions[next - 1] : NULL;
}

const struct entry *entry_list_find(uintptr_t callee)
{
    const struct entry_list *const list = stub_memory_notes_of(callee);
    if (list == NULL)
        return NULL;
    if (callee >= list->lowest_slot)
        for (const struct entry *slot = list->slots; slot < list->slots + list->slot_count; slot++)
            if (slot->plan.slot == callee)
                return slot;
    const struct entry *const function = entry_list_function_at(list, callee - 1);
    return function != NULL && function->plan.start == callee - 1 ? function : NULL;
}

uintptr_t entry_list_find_hop(uintptr_t pc)
{
    const struct entry_list *const list = stub_memory_notes_of(pc);
    return list != NULL && list->hops != NULL
               ? table_find(list->hops, &(struct table_key){pc, 0, 0})
               : 0;
}
