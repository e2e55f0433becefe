/* SPDX-License-Identifier: MIT */
/* Carries out a plan of library calls on aarch64, as plan/aarch64/plt.h describes. Context: signal,
 * for all. */
#include "patch/entries.h"

#include <sys/mman.h>

#include "patch/aarch64/slot_hooks.h"
#include "patch/rewrite.h"
#include "patch/state.h"
#include "plan/aarch64/plt.h"

struct slot_hooks slot_hooks;

static uintptr_t replaced_instruction(const struct plan_entry *entry)
{
    return entry->start + entry->kept;
}

static void change_entry(const struct rewrite *rewrite, const struct plan_entry *entry)
{
    const uintptr_t address = replaced_instruction(entry);
    const uintptr_t hook =
        *(const uint32_t *)address == A64_AUTIA1716 ? slot_hooks.authenticating : slot_hooks.plain;
    const uint32_t distance = (uint32_t)(entry->hop - address) % (2 * PLT_LOAD_REACH);
    const uint32_t load_into_x17 = 0x58000011 | distance / (uint32_t)sizeof distance << 5;
    rewrite_store(rewrite, entry->hop, &hook, sizeof hook);
    rewrite_store(rewrite, address, &load_into_x17, sizeof load_into_x17);
}

/* Changing a page's protection turns off its checks of branch targets. A linker begins the PLT's
 * header with bti just when it marks the module as wanting them. The call fails, and does no harm,
 * on a system that has none. */
static void restore_branch_checks(const struct rewrite *rewrite, const struct plan_entry *entry)
{
    if (*(const uint32_t *)(entry->hop - PLT_PADDING_OFFSET) == A64_BTI_C)
        SYSTEM(mprotect, rewrite->start, rewrite->end - rewrite->start,
               PROT_READ | PROT_EXEC | PROT_BTI);
}

static enum format_reason install(const struct plan *plan, bool running)
{
    if (!rewrite_is_possible())
        return FORMAT_REASON_REFUSED;
    if (rewrite_debugger_is_attached())
        return FORMAT_REASON_DEBUGGER;
    const struct plan_entry *const first = plan->entries, *const end = first + plan->entry_count;
    struct rewrite rewrite = {0};
    rewrite_include(&rewrite, first->hop, sizeof(uintptr_t));
    for (const struct plan_entry *entry = first; entry < end; entry++) {
        if (entry->hop != first->hop)
            return FORMAT_REASON_STRANGE_PLT;
        rewrite_include(&rewrite, replaced_instruction(entry), entry->moved);
    }
    if (rewrite_is_writable(&rewrite))
        return FORMAT_REASON_OWN_CODE;
    if (!rewrite_begin(&rewrite, running))
        return FORMAT_REASON_REFUSED;
    for (const struct plan_entry *entry = first; entry < end; entry++)
        change_entry(&rewrite, entry);
    if (!rewrite_finish(&rewrite))
        return FORMAT_REASON_REFUSED;
    restore_branch_checks(&rewrite, first);
    return FORMAT_REASON_NONE;
}

enum format_reason entries_install(const struct load *load, const struct plan_module *module,
                                   const struct plan *plan, bool running)
{
    (void)load, (void)module;
    if (plan->entry_count == 0)
        return FORMAT_REASON_NONE;
    lock_acquire(&patch_process()->patch_lock);
    const enum format_reason reason = install(plan, running);
    lock_release(&patch_process()->patch_lock);
    return reason;
}
