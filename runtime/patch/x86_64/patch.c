/* SPDX-License-Identifier: MIT */
/* The second tier on x86-64: decides which kind of stub a hot arc gets, and connects it. */
#include "patch/patch.h"

#include "base/table.h"
#include "batch.h"
#include "modules/modules.h"
#include "patch/rewrite.h"
#include "patch/state.h"
#include "state/settings.h"
#include "stubs.h"

enum { FIRST_CAPACITY = 256 };

_Static_assert(sizeof(struct chain) <= STUB_NOTES_SIZE, "a chain is kept with its stub");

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

/* Makes room in the table for a batch's keys: an arc and a chain for each. Context: signal. */
static bool make_room(size_t arcs)
{
    size_t capacity = known != NULL ? table_capacity(known) : FIRST_CAPACITY;
    while (((known != NULL ? known->used : 0) + 2 * arcs) * 2 >= capacity)
        capacity *= 2;
    if (known != NULL && capacity == table_capacity(known))
        return true;
    struct table *const larger = table_create(system_map(table_size(capacity)), capacity);
    if (larger == NULL)
        return false;
    if (known != NULL)
        table_copy(larger, known);
    STORE(known, larger);
    return true;
}

/* Context: signal. */
static void settle(uintptr_t callee, uintptr_t site, uint32_t answer)
{
    table_insert(known, &(struct table_key){callee, site, KEY_ARC}, answer + 1);
}

/* The callee's chain as it is now, which may have no links yet. Context: signal. */
static bool find_chain(uintptr_t callee, struct chain *chain)
{
    const struct chain *const written =
        (const struct chain *)table_find(known, &(struct table_key){callee, 0, KEY_CHAIN});
    if (written != NULL)
        *chain = *written;
    else
        chain->length = 0;
    return written != NULL || callee_find(callee, &chain->callee);
}

/* Points a direct call at a stub of its own, if it is one. Context: signal. */
static void try_direct_call(struct batch *batch, const struct patch_arc *arc,
                            const struct callee *callee)
{
    const struct load *const load = modules_find(arc->site);
    const uintptr_t target = load != NULL ? decode_direct_call(arc->site) : 0;
    const uintptr_t call = arc->site - BRANCH_SIZE;
    struct shortcut shortcut;
    struct code code;
    if (target == 0 || !callee_find_shortcut(callee, load, target, &shortcut))
        return;
    /* The library function counts itself, and the site's stub is going to skip the slot. */
    if (batch_has(batch, call) && callee->entry != NULL && callee->entry->plan.slot != 0) {
        settle(arc->callee, arc->site, STUB_IMPOSSIBLE);
        return;
    }
    if (!stub_memory_begin_hot(load, &code))
        return;
    const uint32_t counter = code.next_counter++;
    const uintptr_t stub = stub_write_direct(&code, counter, callee, &shortcut);
    if (!stub_memory_finish(&code))
        return;
    batch_add(batch, call, OPCODE_CALL, stub);
    settle(arc->callee, arc->site, counter);
}

/* Context: signal. */
static void remember_chain(uintptr_t callee, const struct chain *chain)
{
    const struct table_key key = {callee, 0, KEY_CHAIN};
    struct table_entry *const shorter = table_find_entry(known, &key);
    if (shorter != NULL)
        shorter->value = (uintptr_t)chain;
    else
        table_insert(known, &key, (uintptr_t)chain);
}

/* Gives links to the first arc, and to the later ones with its callee. They come in a new copy of
 * the chain, as the old one may still be running. Context: signal. */
static void try_chain(struct batch *batch, const struct patch_arc *first,
                      const struct patch_arc *end, const struct chain *shorter)
{
    struct code code;
    const struct load *const load = modules_find(first->callee);
    if (shorter->length == CHAIN_LINKS || load == NULL || !stub_memory_begin_hot(load, &code))
        return;
    struct chain *const chain = code.notes;
    *chain = *shorter;
    for (const struct patch_arc *arc = first; arc < end && chain->length < CHAIN_LINKS; arc++) {
        if (arc->callee != first->callee || patch_find(arc->callee, arc->site) != STUB_UNTRIED)
            continue;
        /* The link is there already if the site's module was unloaded, and has come back. */
        uint32_t link = 0;
        while (link < chain->length && chain->sites[link] != arc->site)
            link++;
        if (link == chain->length) {
            chain->sites[chain->length] = arc->site;
            chain->counters[chain->length++] = code.next_counter++;
        }
        settle(arc->callee, arc->site, chain->counters[link]);
    }
    if (chain->length == shorter->length)
        return;
    struct excerpt excerpt;
    callee_excerpt(&chain->callee, &excerpt);
    const uintptr_t stub = stub_write_chain(&code, chain, &excerpt);
    if (!stub_memory_finish(&code))
        return;
    batch_add(batch, callee_chain_origin(&chain->callee), OPCODE_JUMP, stub);
    remember_chain(first->callee, chain);
}

/* A module that is stable now stays while we hold the lock, which patch_forget_range needs.
 * Context: signal. */
static bool can_try(const struct patch_arc *arc, struct chain *chain)
{
    return patch_find(arc->callee, arc->site) == STUB_UNTRIED &&
           modules_find(arc->callee) != NULL && find_chain(arc->callee, chain);
}

/* Context: signal. */
static void rewrite_arcs(const struct patch_arc *arcs, const struct patch_arc *end)
{
    struct batch batch;
    struct chain chain;
    batch.count = 0;
    for (const struct patch_arc *arc = arcs; arc < end; arc++)
        if (can_try(arc, &chain))
            try_direct_call(&batch, arc, &chain.callee);
    for (const struct patch_arc *arc = arcs; arc < end; arc++) {
        if (can_try(arc, &chain))
            try_chain(&batch, arc, end, &chain);
        if (patch_find(arc->callee, arc->site) == STUB_UNTRIED && modules_find(arc->callee) != NULL)
            settle(arc->callee, arc->site, STUB_IMPOSSIBLE);
    }
    if (stub_memory_protect())
        batch_apply(&batch);
}

void patch_arcs(const struct patch_arc *arcs, size_t count)
{
    if (!lock_try(&patch_process()->patch_lock))
        return;
    if (!rewrite_debugger_is_attached() && make_room(count))
        rewrite_arcs(arcs, arcs + count);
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
