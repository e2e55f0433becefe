/* SPDX-License-Identifier: MIT */
/* Patches a whole module, and notes what that counts. Context: signal, for all. */
#include "patch/modules.h"

#include <string.h>

#include "modules/notes.h"
#include "patch/entries.h"
#include "patch/state.h"
#include "plan/dynamic.h"
#include "state/settings.h"

enum { CHOSEN_FLAGS = FORMAT_COUNTED_FUNCTIONS | FORMAT_COUNTED_LIBRARY_CALLS };

static bool executable_is_plain;

bool patch_module_executable_is_plain(void)
{
    return executable_is_plain;
}

enum format_reason patch_module_ban(void)
{
    if (system_is_valgrind())
        return FORMAT_REASON_VALGRIND;
    return settings.patch ? FORMAT_REASON_NONE : FORMAT_REASON_NO_PATCH;
}

/* The first instruction that the plan changes, or 0. */
static uintptr_t first_change(const struct plan *plan)
{
    for (const struct plan_entry *entry = plan->entries; entry < plan->entries + plan->entry_count;
         entry++)
        if (entry->start != 0)
            return entry->start + entry->kept;
    return plan->detour_count != 0 ? plan->detours[0].address : 0;
}

/* Whether the module was unloaded since it was patched, and has come back to the same address. The
 * runtime is not told of that under libarcprof.a, or if another thread loads it before dlclose has
 * returned. */
static bool was_loaded_again(const struct load *load)
{
    const struct load_patching *const patching = &load->patching;
    return patching->witness != 0 && memcmp((const void *)patching->witness, &patching->original,
                                            sizeof patching->original) == 0;
}

/* Carries out the plan, and brings `counted` into line with what came of it. */
static void install(struct load *load, const struct plan *plan, struct format_counted *counted)
{
    const struct plan_module module = patch_module_of(load);
    const bool running = !(counted->flags & FORMAT_COUNTED_FUNCTIONS);
    const uintptr_t witness = running ? first_change(plan) : 0;
    if (witness != 0)
        memcpy(&load->patching.original, (const void *)witness, sizeof load->patching.original);
    const enum format_reason failure =
        plan->entry_count != 0 ? entries_install(load, &module, plan, running) : FORMAT_REASON_NONE;
    if (failure == FORMAT_REASON_NONE) {
        load->patching.witness = witness;
        load->patching.counts_library_calls = counted->library_calls_reason == FORMAT_REASON_NONE;
        counted->left_alone = (uint32_t)plan->left_alone_count;
        counted->slots_left_alone = plan->slots_left_alone;
        return;
    }
    counted->functions = 0;
    if (!running && counted->functions_reason == FORMAT_REASON_NONE)
        counted->functions_reason = failure;
    if (counted->library_calls_reason == FORMAT_REASON_NONE)
        counted->library_calls_reason = failure;
}

static void patch_library_calls(struct load *load)
{
    const struct plan_module module = patch_module_of(load);
    /* A static program calls no library. */
    if (load->permanent && segment_of_type(&module, PT_INTERP) == NULL)
        return;
    struct plan plan = {0};
    struct format_counted counted = {
        .flags = FORMAT_COUNTED_LIBRARY_CALLS | FORMAT_COUNTED_HAS_HOOKS,
        .library_calls_reason = patch_module_ban() ?: plan_library_calls(&module, &plan)};
    install(load, &plan, &counted);
    notes_add(load->module, &counted, plan.left_alone);
    plan_free(&plan);
}

void patch_module_library_calls(struct load *load)
{
    if (LOAD(load->state) == LOAD_STABLE && patch_module_is_settled(load))
        return;
    lock_acquire(&patch_process()->modules_lock);
    if (was_loaded_again(load)) {
        load->patching = (struct load_patching){0};
        patch_forget_range(load->start, load->end);
        patch_release(load->start, load->end);
    }
    if (!load->patching.done)
        patch_library_calls(load);
    load->patching.done = true;
    STORE(load->patching.settled, true);
    lock_release(&patch_process()->modules_lock);
    modules_record(load);
}

static struct format_counted describe_chosen(const struct load *load, uint64_t items)
{
    const struct plan_module module = patch_module_of(load);
    struct dynamic dynamic;
    const bool has_hooks = dynamic_open(&module, &dynamic) && dynamic_imports_pg_hook(&dynamic);
    return (struct format_counted){
        .flags = CHOSEN_FLAGS | (has_hooks ? FORMAT_COUNTED_HAS_HOOKS : 0), .items = items};
}

void patch_module_chosen(struct load *load, uint64_t items)
{
    const struct plan_module module = patch_module_of(load);
    struct format_counted counted = describe_chosen(load, items);
    struct plan plan = {0};
    lock_acquire(&patch_process()->modules_lock);
    counted.functions_reason = plan_functions(&module, &plan);
    counted.functions = (uint32_t)plan.entry_count;
    counted.library_calls_reason = counted.functions_reason == FORMAT_REASON_OWN_CODE
                                       ? FORMAT_REASON_OWN_CODE
                                       : plan_library_calls(&module, &plan);
    install(load, &plan, &counted);
    load->patching.done = true;
    STORE(load->patching.settled, true);
    lock_release(&patch_process()->modules_lock);
    if (load->module == modules_executable())
        executable_is_plain = counted.functions != 0 && !(counted.flags & FORMAT_COUNTED_HAS_HOOKS);
    notes_add(load->module, &counted, plan.left_alone);
    plan_free(&plan);
}

/* If the module has hooks, the first call of one adds a note on its library calls. */
void patch_module_decline(const struct load *load, uint64_t items, enum format_reason reason)
{
    struct format_counted counted = describe_chosen(load, items);
    counted.functions_reason = reason;
    if (counted.flags & FORMAT_COUNTED_HAS_HOOKS)
        counted.flags &= ~(uint32_t)FORMAT_COUNTED_LIBRARY_CALLS;
    else
        counted.library_calls_reason = reason;
    notes_add(load->module, &counted, NULL);
}
