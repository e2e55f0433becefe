/* SPDX-License-Identifier: MIT */
/* The tables that lead to one thread's counters in one phase. */
#include "count/counters.h"

#include <string.h>

#include "count/state.h"
#include "patch/patch.h"
#include "record/ledger.h"
#include "record/phases.h"

enum { FIRST_CACHE_CAPACITY = 128, CACHE_GROWTH = 4 };

static uint64_t epoch;

/* The thread's tables for a phase, or NULL. Context: hook. */
static struct counters *find_by_phase(const struct thread *thread, uint32_t phase)
{
    struct counters *counters = LOAD(count_of(thread)->counters);
    while (counters != NULL && counters->phase != phase)
        counters = counters->next;
    return counters;
}

struct counters *counters_enter(struct thread *thread)
{
    for (;;) {
        struct counters *const counters = find_by_phase(thread, phase_current());
        struct table *const cache = counters != NULL ? LOAD(counters->cache) : NULL;
        if (LOAD(count_of(thread)->cache) == cache)
            return counters;
        /* Then look again: another thread may have changed the phase, or a handler the cache. */
        (void)EXCHANGE(count_of(thread)->cache, cache);
    }
}

/* The larger cache starts empty. Another thread may be removing an unloaded module's keys from the
 * old one, and a copy could bring those back. Context: signal. */
static void grow_cache(struct thread *thread, struct counters *counters)
{
    if (counters->cache_size + 1 == CACHE_SIZES)
        return;
    struct table **const current = &counters->caches[counters->cache_size];
    current[0] = counters->cache;
    if (current[1] == NULL)
        current[1] = arena_table(&thread->arena, CACHE_GROWTH * table_capacity(counters->cache));
    if (current[1] != NULL)
        STORE(counters->cache, counters->caches[++counters->cache_size]);
}

void counters_restart_cache(struct counters *counters)
{
    counters->caches[counters->cache_size] = counters->cache;
    for (uint32_t i = 0; i <= counters->cache_size; i++) {
        struct table *const cache = counters->caches[i];
        if (cache->used != 0)
            memset(cache->entries, 0, table_capacity(cache) * sizeof cache->entries[0]);
        cache->used = 0;
    }
    counters->cache = counters->caches[counters->cache_size = 0];
}

/* Context: signal. */
static bool make_room(struct thread *thread, struct counters *counters)
{
    if (table_is_full(counters->cache)) {
        grow_cache(thread, counters);
        counters_enter(thread);
    }
    struct table *const index = arena_table_with_room(&thread->arena, counters->index);
    if (index != NULL)
        counters->index = index;
    return counters->index != NULL;
}

/* Another thread may change the phase at any moment, so the ledger may be one that has its tables
 * already. Context: signal. */
static bool add_counters(struct thread *thread, const struct ledger *ledger)
{
    if (find_by_phase(thread, ledger->phase) != NULL)
        return true;
    struct counters *const counters = arena_allocate(&thread->arena, sizeof *counters);
    if (counters == NULL ||
        (counters->cache = arena_table(&thread->arena, FIRST_CACHE_CAPACITY)) == NULL)
        return false;
    counters->phase = ledger->phase;
    counters->ledger = ledger->id;
    counters->next = count_of(thread)->counters;
    STORE(count_of(thread)->counters, counters);
    return true;
}

struct counters *counters_open(struct thread *thread)
{
    struct counters *counters;
    while ((counters = counters_enter(thread)) == NULL) {
        const struct ledger *const ledger = ledger_open(thread);
        if (ledger == NULL || !add_counters(thread, ledger))
            return NULL;
    }
    return make_room(thread, counters) ? counters : NULL;
}

void counters_leave(struct thread *thread)
{
    STORE(count_of(thread)->cache, NULL);
    patch_disconnect(thread);
}

void counters_change_thread(struct thread *thread)
{
    struct count_thread *const own = count_of(thread);
    STORE(own->cache, NULL);
    own->counters = NULL;
    own->timed.timings = NULL;
    patch_change_thread(thread);
}

/* Context: signal. */
static void leave(struct thread *thread, void *unused)
{
    (void)unused;
    counters_leave(thread);
}

void counters_leave_all(void)
{
    FETCH_ADD(epoch, 1);
    threads_visit(leave, NULL);
}

uint64_t counters_epoch(void)
{
    return LOAD(epoch);
}

/* Context: signal. */
static void forget_in_thread(struct thread *thread, void *pointer)
{
    const struct load *const load = pointer;
    for (struct counters *counters = LOAD(count_of(thread)->counters); counters != NULL;
         counters = counters->next)
        table_remove_range(LOAD(counters->cache), load->start, load->end);
}

void counters_follow_module(enum module_event event, struct load *load)
{
    if (event == MODULE_CLOSING && EXCHANGE(load->counted, false)) {
        threads_visit(forget_in_thread, load);
        patch_forget_range(load->start, load->end);
        counters_leave_all();
    } else if (event == MODULE_GONE) {
        patch_release(load->start, load->end);
    }
}
