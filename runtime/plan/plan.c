/* SPDX-License-Identifier: MIT */
/* The lists of a plan. Context: signal, for all. */
#include "plan/plan.h"

#include <string.h>
#include <sys/mman.h>

#include "base/system.h"

enum { FIRST_CAPACITY = 1024 };

/* Returns the list, which may have moved, or NULL. */
static void *append(void *list, size_t *count, size_t *capacity, const void *item, size_t size)
{
    if (*count == *capacity) {
        const size_t larger = list != NULL ? 2 * *capacity : FIRST_CAPACITY;
        const long grown =
            list != NULL ? SYSTEM(mremap, list, *capacity * size, larger * size, MREMAP_MAYMOVE)
                         : SYSTEM(mmap, NULL, larger * size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (system_failed(grown))
            return NULL;
        list = (void *)grown;
        *capacity = larger;
    }
    memcpy((char *)list + (*count)++ * size, item, size);
    return list;
}

bool plan_add_entry(struct plan *plan, const struct plan_entry *entry)
{
    void *const list =
        append(plan->entries, &plan->entry_count, &plan->entry_capacity, entry, sizeof *entry);
    if (list != NULL)
        plan->entries = list;
    return list != NULL;
}

bool plan_add_detour(struct plan *plan, const struct plan_detour *detour)
{
    void *const list =
        append(plan->detours, &plan->detour_count, &plan->detour_capacity, detour, sizeof *detour);
    if (list != NULL)
        plan->detours = list;
    return list != NULL;
}

bool plan_add_left_alone(struct plan *plan, const struct format_left_alone *function)
{
    void *const list = append(plan->left_alone, &plan->left_alone_count, &plan->left_alone_capacity,
                              function, sizeof *function);
    if (list != NULL)
        plan->left_alone = list;
    return list != NULL;
}

static void release(void *list, size_t size)
{
    if (list != NULL)
        SYSTEM(munmap, list, size);
}

void plan_free(struct plan *plan)
{
    release(plan->entries, plan->entry_capacity * sizeof *plan->entries);
    release(plan->detours, plan->detour_capacity * sizeof *plan->detours);
    release(plan->left_alone, plan->left_alone_capacity * sizeof *plan->left_alone);
    *plan = (struct plan){0};
}
