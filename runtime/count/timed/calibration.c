/* SPDX-License-Identifier: MIT */
/* Measures what the hooks cost in time mode, by running them on a made-up arc. Context: signal, for
 * all. */
#include "count/timed/calibration.h"

#include "count/enter_exit.h"
#include "count/state.h"
#include "count/timed/timing.h"
#include "state/settings.h"

enum { BATCHES = 40, BATCH_CALLS = 64, TABLE_CAPACITY = 8 };

typedef void hook(void *function, void *site);

/* Through volatile pointers, so that the compiler makes just one copy of each call. */
struct batch {
    hook *volatile enter, *volatile leave;
    uintptr_t hook_return;
};

/* The batch stands for both the function and its call site. Returns the ticks that it took. */
static NOINLINE uint64_t run_batch(struct batch *batch)
{
    const uint64_t start = ticks_now();
#pragma GCC unroll 1
    for (int i = 0; i < BATCH_CALLS; i++) {
        batch->enter(batch, batch);
        batch->leave(batch, batch);
    }
    return ticks_now() - start;
}

/* Stands in for the hooks, to learn the return address by which the entry hook finds its arc. */
static void note_return(void *batch, void *site)
{
    (void)site;
    if (((struct batch *)batch)->hook_return == 0)
        ((struct batch *)batch)->hook_return = (uintptr_t)__builtin_return_address(0);
}

/* Keeps the quickest batch, which no interrupt has lengthened. */
static void measure(struct batch *batch)
{
    uint64_t inner = UINT64_MAX, whole = UINT64_MAX;
    batch->enter = __cyg_profile_func_enter;
    batch->leave = __cyg_profile_func_exit;
    for (int i = 0; i < BATCHES; i++) {
        shadow_state.top->callee_ticks = 0;
        const uint64_t elapsed = run_batch(batch);
        if (elapsed < whole) {
            whole = elapsed;
            inner = shadow_state.top->callee_ticks;
        }
    }
    timing_constants.inner_ticks = inner / BATCH_CALLS;
    timing_constants.outer_ticks = (whole - inner) / BATCH_CALLS;
}

void calibration_run(void)
{
    static bool begun;
    static struct format_timing entry LARGE;
    if (settings.mode != FORMAT_MODE_TIME || EXCHANGE(begun, true))
        return;
    struct table *const cache = arena_table(&thread_current->arena, TABLE_CAPACITY);
    if (cache == NULL)
        return;
    struct batch batch = {.enter = note_return, .leave = note_return};
    run_batch(&batch);

    uint64_t counter = 0, callee_running = 0;
    struct timing timing = {.entry = &entry, .callee_running = &callee_running};
    const struct timing_link link = {&counter, &callee_running, &timing};
    const struct shadow_call call = {.site = (uintptr_t)&batch, .hook_return = batch.hook_return};
    const struct table_key key = shadow_key(&call, shadow_state.top);
    table_insert(cache, &key, (uintptr_t)&link | SHADOW_TIMED | SHADOW_LINKED);

    count_of(thread_current)->cache = cache;
    const uint64_t stopped_ticks = EXCHANGE(shadow_state.stopped_ticks, 0);
    const uint64_t program_before = shadow_state.program_ticks;
    measure(&batch);
    shadow_state.stopped_ticks = stopped_ticks;
    shadow_state.program_ticks = program_before;
    count_of(thread_current)->cache = NULL;
}
