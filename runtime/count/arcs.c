/* SPDX-License-Identifier: MIT */
/* Finds or makes the counter of an arc. Counters live in the recording and never move; the tables
 * that lead to them are private, and can be dropped at any time. */
#include "count/arcs.h"

#include "count/counters.h"
#include "count/hot_arcs.h"
#include "count/state.h"
#include "modules/modules.h"
#include "patch/bindings.h"
#include "patch/modules.h"
#include "record/recording.h"
#include "state/linkage.h"
#include "state/started.h"

#define LAST_ORDER (UINT32_MAX >> 2)

/* Context: hook. */
static struct table_key index_key(const struct arc_query *query, const struct load *caller_load,
                                  const struct load *callee_load)
{
    return (struct table_key){.first = load_place(callee_load, query->callee) + TABLE_LOWEST_KEY,
                              .second = load_place(caller_load, query->caller),
                              .third = query->kind};
}

/* Context: hook. */
static uint64_t *fill_arc(struct format_arc *arc, struct counters *counters,
                          const struct table_key *key)
{
    if (arc == NULL)
        return NULL;
    const uint32_t order = LOAD(count_process()->first_calls) < LAST_ORDER / 2
                               ? FETCH_ADD(count_process()->first_calls, 1) + 1
                               : LAST_ORDER;
    arc->caller = key->second;
    arc->callee = key->first - TABLE_LOWEST_KEY;
    arc->tag = FORMAT_ARC_TAG(order, (uint32_t)key->third);
    STORE(arc->ledger, counters->ledger);
    table_insert(counters->index, key, (uintptr_t)&arc->count);
    return &arc->count;
}

/* Context: hook. */
static void mark_counted(struct load *load)
{
    if (load != NULL && !LOAD(load->counted))
        (void)EXCHANGE(load->counted, true);
}

/* Context: hook. */
static void cache_counter(struct table *cache, const struct arc_query *query,
                          const uint64_t *counter, struct load *caller_load,
                          struct load *callee_load)
{
    if (query->key.first < TABLE_LOWEST_KEY)
        return;
    mark_counted(caller_load);
    mark_counted(callee_load);
    table_insert(cache, &query->key, (uintptr_t)counter | query->mark);
}

/* Lists a counter as changed if this is its first call. Each thread starts with empty caches, so a
 * first call always misses the cache and comes here. Context: hook. */
static void note_first_call(struct counters *counters, const uint64_t *counter)
{
    if (counter != NULL && *counter == 0)
        change_list_add(&counters->counted, (uintptr_t)counter);
}

/* Handles the common kind of cache miss: a new arc between known modules, when no table needs to
 * grow. Returns NULL for any other kind. Context: hook. */
static uint64_t *find_counter_quickly(struct thread *thread, const struct arc_query *query)
{
    struct counters *const counters = thread_is_adopted(thread) ? counters_enter(thread) : NULL;
    struct table *const cache = counters != NULL ? LOAD(counters->cache) : NULL;
    if (cache == NULL)
        return NULL;
    uint64_t *counter = (uint64_t *)table_find(cache, &query->key);
    if (counter != NULL)
        return counter;

    struct table *const index = LOAD(counters->index);
    struct load *const caller_load = modules_find(query->caller);
    struct load *const callee_load = modules_find(query->callee);
    if (caller_load == NULL || callee_load == NULL || index == NULL || table_is_full(index) ||
        table_is_full(cache) ||
        (query->kind == FORMAT_ARC_MCOUNT && !patch_module_is_settled(callee_load)))
        return NULL;
    const struct table_key key = index_key(query, caller_load, callee_load);
    counter =
        counters->ledger == 0 ? &counters->discarded.count : (uint64_t *)table_find(index, &key);
    if (counter == NULL)
        counter = fill_arc(log_take(&count_of(thread)->arc_log, sizeof(struct format_arc)),
                           counters, &key);
    note_first_call(counters, counter);
    if (counter != NULL)
        cache_counter(cache, query, counter, caller_load, callee_load);
    return counter;
}

/* Context: signal. */
static uint64_t *find_counter(struct thread *thread, const struct arc_query *query)
{
    struct counters *const counters = counters_open(thread);
    if (counters == NULL)
        return NULL;
    struct load *const caller_load = modules_identify(query->caller);
    struct load *const callee_load = modules_identify(query->callee);
    if (query->kind == FORMAT_ARC_MCOUNT && callee_load != NULL)
        patch_module_library_calls(callee_load);
    const struct table_key key = index_key(query, caller_load, callee_load);
    uint64_t *counter = counters->ledger == 0 ? &counters->discarded.count
                                              : (uint64_t *)table_find(counters->index, &key);
    if (counter == NULL)
        counter = fill_arc(
            log_append(&count_of(thread)->arc_log, FORMAT_ARCS, sizeof(struct format_arc), NULL),
            counters, &key);
    note_first_call(counters, counter);

    /* An address in a module that may be unloaded is not cached, since another module could take
     * its place. A caller outside every module may be cached: it is generated code, which has no
     * name that could become wrong. */
    if (counter != NULL && callee_load != NULL && LOAD(callee_load->state) == LOAD_STABLE &&
        (caller_load == NULL || LOAD(caller_load->state) == LOAD_STABLE) &&
        table_find(counters->cache, &query->key) == 0)
        cache_counter(counters->cache, query, counter, caller_load, callee_load);
    return counter;
}

uint64_t *arcs_count(const struct arc_query *query)
{
    uint64_t *const counter = find_counter(thread_current, query);
    if (counter != NULL)
        ++*counter;
    else
        recording_count_loss(FORMAT_LOST_CALLS, 1);
    return counter;
}

/* Context: signal. */
static void count_guarded(void *query)
{
    arcs_count(query);
}

/* Context: hook. */
static void count_missed(struct arc_query *query)
{
    uint64_t *const counter = find_counter_quickly(thread_current, query);
    if (counter != NULL)
        FETCH_ADD(*counter, 1);
    else if (!guarded_call(count_guarded, query))
        recording_count_loss(FORMAT_LOST_CALLS, 1);
    if (query->key.first != TABLE_EMPTY && thread_is_adopted(thread_current))
        hot_arcs_connect(query->callee, query->caller);
}

void arcs_miss(uintptr_t callee, uintptr_t site, bool cacheable)
{
    if (!start_from_hook())
        return;
    count_missed(&(struct arc_query){.key = {cacheable ? callee : TABLE_EMPTY, site, 0},
                                     .caller = site,
                                     .callee = callee,
                                     .kind = FORMAT_ARC_MCOUNT});
}

void arcs_miss_slot(uintptr_t slot, uintptr_t site)
{
    /* Linked from libarcprof.a, the runtime calls libc through the program's PLT. */
    if ((!linkage_has_wrappers() && linkage_is_own_code(site)) || !start_from_hook())
        return;
    count_missed(&(struct arc_query){
        .key = {slot, site, 0}, .caller = site, .callee = slot, .kind = FORMAT_ARC_LIBRARY});
    bindings_note(slot);
}
