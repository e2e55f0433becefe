/* SPDX-License-Identifier: MIT */
/* Decides when arcs get stubs, and which. Most of what rewriting costs is system calls, and arcs
 * tend to grow hot together, so they are rewritten in batches. */
#include "count/hot_arcs.h"

#include "count/counters.h"
#include "count/shadow.h"
#include "count/state.h"
#include "patch/patch.h"

/* A batch is due when the hook has counted this many calls of hot arcs, and as many more as the
 * cache has entries to look through. By then the hook has cost about as much as the batch will. */
enum { BATCH_CALLS = 8192 };

/* One more stub adds little to a batch, so arcs that are not yet hot come along. */
enum { WARM_CALLS = HOT_CALLS / 4 };

struct hot_arcs {
    size_t count;
    struct patch_arc arcs[PATCH_BATCH_LIMIT]; /* hottest first */
    uint64_t calls[PATCH_BATCH_LIMIT];
};

void hot_arcs_connect(uintptr_t callee, uintptr_t site)
{
    struct thread *const thread = thread_current;
    const uint32_t stub = patch_find(callee, site);
    if (stub >= STUB_LIMIT)
        return;
    const uint64_t epoch = counters_epoch();
    const struct counters *const counters = counters_enter(thread);
    const struct table *const cache = counters != NULL ? LOAD(counters->cache) : NULL;
    if (cache == NULL)
        return;
    patch_connect(thread, stub,
                  (uint64_t *)table_find(cache, &(struct table_key){callee, site, 0}));
    if (counters_epoch() != epoch)
        patch_connect(thread, stub, NULL);
}

/* In a full batch, the coolest arc makes way. Context: signal. */
static void add_to_batch(struct hot_arcs *batch, struct patch_arc arc, uint64_t calls)
{
    size_t place = batch->count;
    if (place < PATCH_BATCH_LIMIT)
        batch->count++;
    else if (calls <= batch->calls[--place])
        return;
    for (; place > 0 && batch->calls[place - 1] < calls; place--) {
        batch->arcs[place] = batch->arcs[place - 1];
        batch->calls[place] = batch->calls[place - 1];
    }
    batch->arcs[place] = arc;
    batch->calls[place] = calls;
}

/* Most keys of -finstrument-functions have a third word; patch_arcs refuses the others.
 * Context: signal. */
static void gather(struct hot_arcs *batch, const struct table *cache)
{
    for (const struct table_entry *entry = cache->entries;
         entry < cache->entries + table_capacity(cache); entry++) {
        const struct patch_arc arc = {LOAD(entry->key.first), entry->key.second};
        if (arc.callee < TABLE_LOWEST_KEY || entry->key.third != 0)
            continue;
        const uint64_t calls = *(const uint64_t *)shadow_cached_address(entry->value);
        if (calls >= WARM_CALLS && patch_find(arc.callee, arc.site) == STUB_UNTRIED)
            add_to_batch(batch, arc, calls);
    }
}

/* Context: signal. */
static void rewrite_batch(void *noticed)
{
    const struct counters *const counters = counters_enter(thread_current);
    struct hot_arcs batch;
    batch.count = 0;
    /* In a pause all arcs share one counter, so only the one at hand is likely to be hot. */
    if (counters != NULL && counters->ledger != 0)
        gather(&batch, counters->cache);
    else
        add_to_batch(&batch, *(const struct patch_arc *)noticed, 0);
    patch_arcs(batch.arcs, batch.count);
    for (size_t i = 0; i < batch.count; i++)
        hot_arcs_connect(batch.arcs[i].callee, batch.arcs[i].site);
}

void hot_arcs_notice(uintptr_t callee, uintptr_t site)
{
    struct counters *const counters = counters_enter(thread_current);
    if (counters == NULL || patch_find(callee, site) != STUB_UNTRIED) {
        hot_arcs_connect(callee, site);
        return;
    }
    counters->hot_calls += HOT_CALLS;
    if (counters->hot_calls >= BATCH_CALLS + table_capacity(counters->cache)) {
        counters->hot_calls = 0;
        guarded_call(rewrite_batch, &(struct patch_arc){callee, site});
    }
}
