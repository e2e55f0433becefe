/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Moves such functions into one module, where copying the profile makes them one. */
#include "model/merge/modules.h"

#include "model/merge/merge.h"

/* True if any function moved. */
static bool move_shared_functions(struct profile *profile)
{
    struct map first_seen = {0};
    uint32_t several = NONE;
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        struct function *function = &profile->functions.items[i];
        if (function->module == NONE || (function->flags & FUNCTION_UNNAMED))
            continue;
        /* A test run also holds the system's tools, and bash's yyparse is not the project's. */
        if (profile->modules.items[function->module].stripped)
            continue;
        uint32_t *first =
            map_entry(&first_seen, (uintptr_t)function->symbol, (uintptr_t)function->unit);
        if (*first == NONE) {
            *first = i;
            continue;
        }
        if (several == NONE) {
            struct module module = profile->modules.items[function->module];
            module.path = module.name = MODULE_SEVERAL;
            module.build_id = NULL;
            module.executable = module.unavailable = module.mixed_builds = true;
            several = profile_module(profile, &module);
        }
        profile->functions.items[*first].flags |= function->flags & FUNCTION_ALSO_INLINED;
        profile->functions.items[*first].module = function->module = several;
    }
    map_free(&first_seen);
    return several != NONE;
}

void profile_merge_modules(struct profile *profile)
{
    if (!move_shared_functions(profile))
        return;
    struct profile merged;
    profile_init(&merged, profile->detail);
    merged.clock = profile->clock;
    merged.window = profile->window;
    profile_merge(&merged, profile, NULL, &(struct naming_options){0});
    profile_free(profile);
    *profile = merged;
}
