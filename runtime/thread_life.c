/* SPDX-License-Identifier: MIT */
/* What each layer does as a thread begins and ends. Context: signal, for all. */
#include "thread_life.h"

#include "count/counters.h"
#include "count/state.h"
#include "record/ledger.h"
#include "sample/sample_signal.h"
#include "sample/state.h"

/* Deals with what the last thread to have this state recorded. */
static void take_over(struct thread *thread)
{
    shadow_change_thread(&count_of(thread)->shadow);
    /* A state that no thread has had is all zeros, and its pages need not be touched. */
    if (!thread->listed)
        return;
    if (finished_sum(thread)) {
        counters_leave(thread);
        ledgers_take_over(thread);
        return;
    }
    ledgers_empty(thread);
    counters_change_thread(thread);
    tree_change_thread(&sample_of(thread)->tree);
    arena_empty(&thread->arena);
}

static void end(struct thread *thread)
{
    timer_stop(&sample_of(thread)->timer);
    shadow_finish();
    ledger_refresh_name(thread);
}

const struct thread_events thread_life = {
    .take_over = take_over, .begin = sample_signal_adopt_thread, .end = end};
