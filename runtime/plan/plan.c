/* SPDX-License-Identifier: MIT */
/* The lists of a plan. Context: signal, for all. */
#include "plan/plan.h"

#include "plan/list.h"

bool plan_add_entry(struct plan *plan, const struct plan_entry *entry)
{
    void *const list =
        list_append(plan->entries, &plan->entry_count, &plan->entry_capacity, entry, sizeof *entry);
    if (list != NULL)
        plan->entries = list;
    return list != NULL;
}

bool plan_add_detour(struct plan *plan, const struct plan_detour *detour)
{
    void *const list = list_append(plan->detours, &plan->detour_count, &plan->detour_capacity,
                                   detour, sizeof *detour);
    if (list != NULL)
        plan->detours = list;
    return list != NULL;
}

bool plan_add_left_alone(struct plan *plan, const struct format_left_alone *function)
{
    void *const list = list_append(plan->left_alone, &plan->left_alone_count,
                                   &plan->left_alone_capacity, function, sizeof *function);
    if (list != NULL)
        plan->left_alone = list;
    return list != NULL;
}

void plan_free(struct plan *plan)
{
    list_free(plan->entries, plan->entry_capacity, sizeof *plan->entries);
    list_free(plan->detours, plan->detour_capacity, sizeof *plan->detours);
    list_free(plan->left_alone, plan->left_alone_capacity, sizeof *plan->left_alone);
    *plan = (struct plan){0};
}
