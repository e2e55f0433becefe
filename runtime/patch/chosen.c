/* SPDX-License-Identifier: MIT */
/* Finds the modules that --count chooses, as they come and go. Context: signal, for all. */
#include "patch/chosen.h"

#include <string.h>

#include "base/text.h"
#include "modules/choice.h"
#include "patch/modules.h"
#include "plan/dynamic.h"
#include "state/linkage.h"

/* The loader's lists as they were last time, in their order. The loader's lock guards this. */
static struct listed {
    const struct link_map *map;
    struct load *load; /* NULL if it could not be identified */
    bool remains;
} listed[LOAD_LIMIT] LARGE;
static size_t listed_count;

/* Once a module did not fit or a report was missed, we can no longer tell which are new. */
static bool lost_track;

static const char *soname_of(const struct plan_module *module)
{
    struct dynamic dynamic;
    const uint64_t offset =
        dynamic_open(module, &dynamic) ? dynamic_number(&dynamic, DT_SONAME) : 0;
    return offset != 0 ? dynamic_name(&dynamic, &(Elf64_Sym){.st_name = (uint32_t)offset}) : NULL;
}

static struct choice match(const struct load *load)
{
    const struct plan_module module = patch_module_of(load);
    const bool is_executable = load->module == modules_executable();
    return choice_match(is_executable ? NULL : load->link_map->l_name, soname_of(&module));
}

/* The runtime runs code of these while it counts a call. Besides, the loader has run libc's before
 * we hear of any module. */
static bool is_system(const struct load *load, const struct r_debug *loader)
{
    const struct plan_module module = patch_module_of(load);
    /* Of what the loader lists, only the vDSO is permanent and no executable. */
    return (load->permanent && load->module != modules_executable()) ||
           load->bias == loader->r_ldbase || linkage_is_own_code(load->start) ||
           text_after(soname_of(&module) ?: "", "libc.so.") != NULL;
}

static struct load *arrive(const struct link_map *map, const struct r_debug *loader,
                           bool in_first_namespace)
{
    struct load *const load = modules_identify_listed(map);
    if (load == NULL)
        return NULL;
    const struct choice choice = match(load);
    if (!choice.chosen)
        return load;
    /* Another namespace has an unwinder of its own, which would not know our stubs. */
    if (!in_first_namespace)
        patch_module_decline(load, choice.items, FORMAT_REASON_NAMESPACE);
    else if (is_system(load, loader))
        patch_module_decline(load, choice.items, FORMAT_REASON_SYSTEM);
    else
        patch_module_chosen(load, choice.items);
    modules_record(load);
    return load;
}

/* The search begins after the last find, since the lists keep their order. */
static struct listed *find_listed(const struct link_map *map)
{
    static size_t next;
    for (size_t tries = 0; tries < listed_count; tries++)
        if (listed[next = (next + 1) % listed_count].map == map)
            return &listed[next];
    return NULL;
}

static const struct r_debug *next_namespace(const struct r_debug *space)
{
    return space->r_version >= 2 ? (const void *)((const struct r_debug_extended *)space)->r_next
                                 : NULL;
}

static void forget_unloaded(const struct r_debug *loader)
{
    for (const struct r_debug *space = loader; space != NULL; space = next_namespace(space)) {
        for (const struct link_map *map = space->r_map; map != NULL; map = map->l_next) {
            struct listed *const known = find_listed(map);
            if (known != NULL)
                known->remains = true;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < listed_count; i++) {
        if (EXCHANGE(listed[i].remains, false))
            listed[kept++] = listed[i];
        else if (listed[i].load != NULL)
            modules_unloaded(listed[i].load);
    }
    listed_count = kept;
}

/* The loader reports after each unload and before the next load, so a link map's address is enough
 * to know it by. */
void chosen_follow_loader(const struct r_debug *loader)
{
    forget_unloaded(loader);
    for (const struct r_debug *space = loader; space != NULL; space = next_namespace(space)) {
        for (const struct link_map *map = space->r_map;
             map != NULL && space->r_state == RT_CONSISTENT; map = map->l_next) {
            if (find_listed(map) != NULL)
                continue;
            lost_track |= listed_count == LENGTH_OF(listed);
            if (lost_track)
                return;
            listed[listed_count++] = (struct listed){map, arrive(map, loader, space == loader), 0};
        }
    }
}

void chosen_miss_report(void)
{
    lost_track = true;
}

void chosen_follow_module(enum module_event event, struct load *load)
{
    const enum format_reason reason = patch_module_ban()
                                          ?: lost_track ? FORMAT_REASON_NO_MEMORY
                                                        : linkage_why_loads_are_missed();
    if (event != MODULE_LOADED || reason == FORMAT_REASON_NONE)
        return;
    const struct choice choice = match(load);
    if (choice.chosen)
        patch_module_decline(load, choice.items, reason);
}
