/* SPDX-License-Identifier: GPL-3.0-or-later */
/* --merge-modules: a function that is linked into several programs or libraries moves to one
 * made-up module. Its copies are then equal, so merging the profile into a fresh one joins them. */
#include "enrich/passes.h"
#include "model/merge/merge.h"

#define MODULE_SEVERAL "<several>" /* the module of a function that was found in more than one */

/* True if any function moved. */
static bool move_shared_functions(struct profile *profile)
{
    struct code *code = profile_edit_code(profile);
    struct map first_seen = {0};
    uint32_t several = NONE;
    for (uint32_t i = 0; i < code->functions.count; i++) {
        struct function *function = &code->functions.items[i];
        if (function->module == NONE || (function->flags & FUNCTION_UNNAMED))
            continue;
        /* A test run also holds the system's tools, and bash's yyparse is not the project's. */
        if (code->modules.items[function->module].stripped)
            continue;
        uint32_t *first =
            map_entry(&first_seen, (uintptr_t)function->symbol, (uintptr_t)function->unit);
        if (*first == NONE) {
            *first = i;
            continue;
        }
        if (several == NONE) {
            struct module module = code->modules.items[function->module];
            module.path = module.name = MODULE_SEVERAL;
            module.build_id = NULL;
            module.executable = module.unavailable = module.mixed_builds = true;
            several = code_add_module(code, &module);
        }
        code->modules.items[several].counting |=
            code->modules.items[function->module].counting |
            code->modules.items[code->functions.items[*first].module].counting;
        code->functions.items[*first].flags |= function->flags & FUNCTION_ALSO_INLINED;
        code->functions.items[*first].module = function->module = several;
    }
    map_free(&first_seen);
    return several != NONE;
}

void enrich_merge_modules(struct profile *profile, const struct read_options *read)
{
    if (!move_shared_functions(profile))
        return;
    struct profile merged;
    profile_init(&merged);
    profile_merge(&merged, profile, &(struct merge_options){.read = *read});
    profile_free(profile);
    *profile = merged;
}
