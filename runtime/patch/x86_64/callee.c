/* SPDX-License-Identifier: MIT */
/* Finds out how a hot arc's callee is counted. Context: signal, for all. */
#include "callee.h"

#include <string.h>

#include "stub_memory.h"
#include "unwind/unwind.h"
#include "x86/decoder.h"

bool callee_find(uintptr_t address, struct callee *callee)
{
    *callee = (struct callee){.entry = entry_list_find(address)};
    return callee->entry != NULL || decode_hook_call(address, &callee->hook);
}

/* The entry whose calls are counted by the stub that starts at `address`, or NULL. */
static const struct entry *entry_of_stub(uintptr_t address)
{
    struct stub_place place;
    return stub_memory_find(address, &place) && place.start == address ? place.span->entry : NULL;
}

/* The slot that a call of `target` from `load` goes through, by way of one of our stubs; or 0. */
static uintptr_t slot_behind(const struct load *load, uintptr_t target)
{
    const struct entry *const entry =
        entry_of_stub(load_contains(load, target) ? decode_patched_plt(target) : target);
    return entry != NULL ? entry->plan.slot : 0;
}

/* Whether a call of `target` comes to the function at `start`. The loader keeps a library for as
 * long as a slot is bound to it. */
static bool leads_to(const struct load *load, uintptr_t target, uintptr_t start)
{
    if (target == start)
        return load_contains(load, target);
    const uintptr_t slot = slot_behind(load, target);
    if (slot != 0)
        return LOAD(*(const uintptr_t *)slot) == start;
    return load_contains(load, target) && decode_through_plt(target) == start;
}

/* Where the function around `address` ends; `address` itself if that is unknown. */
static uintptr_t end_of_function(uintptr_t address)
{
    uintptr_t start = 0, end = 0;
    return unwind_function_bounds(address, &start, &end) ? end : address;
}

static bool has_moved_bytes(const struct entry *entry)
{
    return entry->plan.slot == 0 && entry->plan.way != ENTRY_BY_CALL;
}

static bool has_branch(const uint8_t *code, size_t size)
{
    struct x86_instruction fields;
    for (size_t at = 0; x86_decode(X86_MODE_64, code + at, size - at, &fields); at += fields.length)
        if (fields.flow == X86_FLOW_BRANCH || fields.flow == X86_FLOW_JUMP)
            return true;
    return false;
}

/* A branch among the moved bytes could lead back to those before the count, so then there may be
 * none of those. */
static bool find_scratch(const struct entry *entry, uintptr_t end, struct shortcut *shortcut)
{
    const uintptr_t first = entry->plan.start + entry->plan.kept;
    const size_t size = end - first < SCRATCH_WINDOW ? end - first : SCRATCH_WINDOW;
    if (end <= first || !decode_copy_code(shortcut->before_count, first, size, first))
        return false;
    memcpy(shortcut->before_count, entry->moved,
           entry->plan.moved < size ? entry->plan.moved : size);
    return scratch_find(shortcut->before_count, size, &shortcut->scratch) &&
           (shortcut->scratch.offset == 0 || !has_branch(entry->moved, entry->plan.moved));
}

static void shorten_entry(const struct entry *entry, struct shortcut *shortcut)
{
    const uintptr_t end = end_of_function(entry->plan.start);
    shortcut->has_scratch = find_scratch(entry, end, shortcut);
    const size_t done = shortcut->has_scratch && shortcut->scratch.offset > entry->plan.moved
                            ? shortcut->scratch.offset
                            : entry->plan.moved;
    const struct hook_call none = {.end = entry->plan.start + entry->plan.kept + done,
                                   .fentry = true};
    excerpt_from(&shortcut->excerpt, &none, end);
}

bool callee_find_shortcut(const struct callee *callee, const struct load *load, uintptr_t target,
                          struct shortcut *shortcut)
{
    const struct entry *const entry = callee->entry;
    shortcut->has_scratch = false;
    shortcut->excerpt.count = 0;
    if (entry == NULL) {
        uintptr_t start = 0, end = 0;
        return unwind_function_bounds(callee->hook.start, &start, &end) &&
               leads_to(load, target, start) &&
               excerpt_from_entry(&shortcut->excerpt, &callee->hook, start, end,
                                  load_contains(load, start));
    }
    if (entry->plan.slot != 0)
        return slot_behind(load, target) == entry->plan.slot;
    if (!has_moved_bytes(entry) || !decode_does_nothing(entry->plan.start, entry->plan.kept) ||
        !leads_to(load, target, entry->plan.start))
        return false;
    if (load_contains(load, entry->plan.start))
        shorten_entry(entry, shortcut);
    return true;
}

void callee_excerpt(const struct callee *callee, struct excerpt *excerpt)
{
    const struct entry *const entry = callee->entry;
    excerpt->count = 0;
    if (entry == NULL) {
        excerpt_from(excerpt, &callee->hook, end_of_function(callee->hook.start));
    } else if (has_moved_bytes(entry)) {
        const struct hook_call none = {
            .end = entry->plan.start + entry->plan.kept + entry->plan.moved, .fentry = true};
        excerpt_from(excerpt, &none, end_of_function(entry->plan.start));
    }
}

uintptr_t callee_chain_origin(const struct callee *callee)
{
    const struct entry *const entry = callee->entry;
    /* The jump has five bytes, and the call that it replaces may have six. The sixth can stay as it
     * is and never runs: a thread that is in the hook now returns past the whole old call. */
    if (entry == NULL)
        return callee->hook.start;
    /* Where no jump leads to the stub, its first instruction makes way. The chain repeats that. */
    return entry->plan.way == ENTRY_BY_JUMP  ? entry->plan.start + entry->plan.kept
           : entry->plan.way == ENTRY_BY_HOP ? entry->plan.hop
                                             : entry->stub;
}
