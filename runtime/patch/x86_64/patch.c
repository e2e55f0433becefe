/* SPDX-License-Identifier: MIT */
/* The second tier on x86-64: decides which kind of stub a hot arc gets, and connects it. */
#include "patch/patch.h"

#include <string.h>

#include "base/table.h"
#include "modules/modules.h"
#include "patch/rewrite.h"
#include "patch/state.h"
#include "state/settings.h"
#include "stubs.h"
#include "unwind/unwind.h"

enum { FIRST_CAPACITY = 256 };

_Static_assert(sizeof(struct chain) <= STUB_NOTES_SIZE, "a chain is kept with its first stub");

/* The third word of a key says what its value is. */
enum { KEY_ARC, KEY_CHAIN };

/* (callee, site, KEY_ARC) to patch_find's answer plus one, and (callee, 0, KEY_CHAIN) to a struct
 * chain. Hooks read it with no lock, so an outgrown one is never unmapped. Like the code that it
 * describes, a forked child inherits it. */
static struct table *known;

uint32_t patch_find(uintptr_t callee, uintptr_t site)
{
    const struct table *const table = LOAD(known);
    const uintptr_t found =
        table != NULL ? table_find(table, &(struct table_key){callee, site, KEY_ARC}) : 0;
    if (found != 0)
        return (uint32_t)found - 1;
    return settings.patch && rewrite_is_possible() ? STUB_UNTRIED : STUB_IMPOSSIBLE;
}

/* Makes room in the table for two more keys: an arc and a chain. Context: signal. */
static bool make_room(void)
{
    if (known != NULL && (known->used + 2) * 2 < table_capacity(known))
        return true;
    const size_t capacity = known != NULL ? 2 * table_capacity(known) : FIRST_CAPACITY;
    struct table *const larger = table_create(system_map(table_size(capacity)), capacity);
    if (larger == NULL)
        return false;
    if (known != NULL)
        table_copy(larger, known);
    STORE(known, larger);
    return true;
}

/* The entry whose calls the stub at `address` counts, or NULL. Context: signal. */
static const struct entry *entry_of_stub(uintptr_t address)
{
    struct stub_place place;
    return stub_memory_find(address, &place) ? place.span->entry : NULL;
}

/* The same, if a stub or one of its parts starts there. Context: signal. */
static const struct entry *entry_of_stub_start(uintptr_t address)
{
    struct stub_place place;
    return stub_memory_find(address, &place) && place.start == address ? place.span->entry : NULL;
}

/* The slot that a call of `target` goes through, by way of one of our stubs; or 0.
 * Context: signal. */
static uintptr_t slot_behind(uintptr_t target)
{
    const struct entry *entry = entry_of_stub_start(target);
    if (entry == NULL)
        entry = entry_of_stub_start(decode_patched_plt(target));
    return entry != NULL ? entry->plan.slot : 0;
}

/* Whether a call of `target` comes to the function at `start`. The loader keeps a library for as
 * long as a slot is bound to it. Context: signal. */
static bool leads_to(const struct load *load, uintptr_t target, uintptr_t start)
{
    if (target == start)
        return load_contains(load, target);
    const uintptr_t slot = slot_behind(target);
    if (slot != 0)
        return load_contains(load, slot) && LOAD(*(const uintptr_t *)slot) == start;
    return load_contains(load, target) && decode_through_plt(target) == start;
}

/* Finds what a stub can repeat of an entry's function. Context: signal. */
static void excerpt_behind_entry(struct excerpt *excerpt, const struct entry *entry)
{
    const uintptr_t rest = entry->plan.start + entry->plan.kept + entry->plan.moved;
    uintptr_t start = 0, end = 0;
    excerpt->count = excerpt->rbp_free_at = 0;
    if (entry->plan.slot == 0 && entry->plan.way != ENTRY_BY_CALL)
        excerpt_from(excerpt, &(struct hook_call){.end = rest, .fentry = true},
                     unwind_function_bounds(entry->plan.start, &start, &end) ? end : rest);
}

/* False unless a direct call of `target` from `load` comes to the callee, and a stub can stand in
 * for all that it does up to the count. Context: signal. */
static bool excerpt_for_call(struct excerpt *excerpt, const struct callee *callee,
                             const struct load *load, uintptr_t target)
{
    const struct entry *const entry = callee->entry;
    if (entry == NULL) {
        uintptr_t start = 0, end = 0;
        return unwind_function_bounds(callee->hook.start, &start, &end) &&
               leads_to(load, target, start) &&
               excerpt_from_entry(excerpt, &callee->hook, start, end, load_contains(load, start));
    }
    excerpt->count = excerpt->rbp_free_at = 0;
    if (entry->plan.slot != 0)
        return load_contains(load, entry->plan.slot) && slot_behind(target) == entry->plan.slot;
    if (entry->plan.way == ENTRY_BY_CALL ||
        !decode_does_nothing(entry->plan.start, entry->plan.kept) ||
        !leads_to(load, target, entry->plan.start))
        return false;
    if (load_contains(load, entry->plan.start))
        excerpt_behind_entry(excerpt, entry);
    return true;
}

/* Context: signal. */
static uint32_t patch_direct_call(const struct callee *callee, uintptr_t site)
{
    const struct load *const load = modules_find(site);
    const uintptr_t target = load != NULL ? decode_direct_call(site) : 0;
    const uintptr_t operand = site - sizeof(int32_t);
    struct excerpt excerpt;
    struct code code;
    if (target == 0 || !excerpt_for_call(&excerpt, callee, load, target) ||
        !rewrite_is_safe(operand, sizeof(int32_t)) || !stub_memory_begin_hot(load, &code))
        return STUB_IMPOSSIBLE;
    const int32_t distance = (int32_t)(code_here(&code) - site);
    stub_write_direct(&code, callee, &excerpt);
    return stub_memory_finish(&code) && rewrite_instruction(operand, &distance, sizeof distance)
               ? code.counter
               : STUB_IMPOSSIBLE;
}

/* Each new link gets a new copy of the chain; the old one may still be running. Context: signal. */
static uint32_t add_link(uintptr_t key, const struct chain *chain, uintptr_t site)
{
    for (uint32_t i = 0; i < chain->length; i++)
        if (chain->sites[i] == site)
            return chain->counters[i];
    const struct callee *const callee = &chain->callee;
    const struct load *const load = modules_find(key);
    const uintptr_t origin = stub_chain_origin(callee);
    if (chain->length == CHAIN_LINKS || load == NULL || !rewrite_is_safe(origin, BRANCH_SIZE))
        return STUB_IMPOSSIBLE;
    uintptr_t start = 0, end = 0;
    struct excerpt excerpt;
    if (callee->entry != NULL)
        excerpt_behind_entry(&excerpt, callee->entry);
    else
        excerpt_from(&excerpt, &callee->hook,
                     unwind_function_bounds(origin, &start, &end) ? end : callee->hook.end);

    struct code code;
    if (!stub_memory_begin_hot(load, &code))
        return STUB_IMPOSSIBLE;
    struct chain *const longer = code.notes;
    *longer = *chain;
    longer->sites[longer->length] = site;
    longer->counters[longer->length++] = code.counter;
    /* The jump has five bytes, and the call that it replaces may have six. The sixth can stay as it
     * is and never runs: a thread that is in the hook now returns past the whole old call. */
    uint8_t jump[BRANCH_SIZE] = {OPCODE_JUMP};
    const int32_t distance = (int32_t)(code_here(&code) - (origin + BRANCH_SIZE));
    memcpy(jump + 1, &distance, sizeof distance);
    stub_write_chain(&code, longer, &excerpt);
    if (!stub_memory_finish(&code) || !rewrite_instruction(origin, jump, sizeof jump))
        return STUB_IMPOSSIBLE;

    const struct table_key chain_key = {key, 0, KEY_CHAIN};
    struct table_entry *const shorter = table_find_entry(known, &chain_key);
    if (shorter != NULL)
        shorter->value = (uintptr_t)longer;
    else
        table_insert(known, &chain_key, (uintptr_t)longer);
    return code.counter;
}

/* Context: signal. */
static uint32_t choose_and_patch(uintptr_t callee, uintptr_t site, uintptr_t hook_caller)
{
    struct chain empty = {.callee.entry = entry_of_stub(hook_caller - 1)};
    const struct chain *chain =
        (const struct chain *)table_find(known, &(struct table_key){callee, 0, KEY_CHAIN});
    if (chain == NULL) {
        if (empty.callee.entry == NULL && !decode_hook_call(callee, &empty.callee.hook))
            return STUB_IMPOSSIBLE;
        chain = &empty;
    }
    const uint32_t counter = patch_direct_call(&chain->callee, site);
    return counter != STUB_IMPOSSIBLE || !rewrite_is_possible() ? counter
                                                                : add_link(callee, chain, site);
}

void patch_arc(uintptr_t callee, uintptr_t site, uintptr_t hook_caller)
{
    if (!lock_try(&patch_process()->patch_lock))
        return;
    if (patch_find(callee, site) == STUB_UNTRIED && !rewrite_debugger_is_attached() &&
        make_room()) {
        const uint32_t answer = choose_and_patch(callee, site, hook_caller);
        table_insert(known, &(struct table_key){callee, site, KEY_ARC}, answer + 1);
    }
    lock_release(&patch_process()->patch_lock);
}

void patch_forget_range(uintptr_t start, uintptr_t end)
{
    lock_acquire(&patch_process()->patch_lock);
    if (known != NULL)
        table_remove_range(known, start, end);
    lock_release(&patch_process()->patch_lock);
}

void patch_release(uintptr_t start, uintptr_t end)
{
    lock_acquire(&patch_process()->patch_lock);
    stub_memory_release(start, end);
    lock_release(&patch_process()->patch_lock);
}
