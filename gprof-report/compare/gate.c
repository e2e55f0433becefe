/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A new function has no time to grow from, and may only have been renamed or split off. So it
 * fails the gate only if the whole program grew too much as well. */
#include "compare/gate.h"

#include <math.h>

#include "model/amount.h"

/* Noise that hides more growth than this, in percent, makes the gate say that it cannot judge. */
static const double TOLERABLE_BLIND_SPOT = 30;
/* A function with this share of the time is large enough for that to matter. */
static const double LARGE_SHARE = 0.05;

/* Long doubles hold every 64-bit count, so that one more call is seen among any number. */
static bool calls_grew(const struct gate *gate, const struct calls_change *calls)
{
    return calls->before_known && calls->after_known && calls->after > calls->before &&
           (long double)(calls->after - calls->before) * 100 >
               (long double)calls->before * gate->percent;
}

static bool amount_grew(const struct gate *gate, double before, double after)
{
    return compare_amounts(after, before * (1 + gate->percent / 100)) > 0;
}

static bool time_grew(const struct gate *gate, const struct time_change *time)
{
    return time->significant && amount_grew(gate, time->before, time->after);
}

static enum verdict judge_alone(const struct gate *gate, const struct comparison *comparison,
                                const struct change *change)
{
    const bool is_new = change->base_function == NONE;
    if (!change->judged)
        return VERDICT_PASSED;
    if (gate->by_calls) {
        /* A library function that was not called before may only have taken another's place. */
        const struct calls_change *calls = &change->like_calls;
        const bool excused =
            change->per_thread ||
            (calls->after_partial
                 ? calls->before == 0 && !calls_grew(gate, &comparison->library_calls)
                 : is_new && !calls_grew(gate, &comparison->all_calls));
        return !excused && calls_grew(gate, calls) ? VERDICT_CALLS : VERDICT_PASSED;
    }
    if (is_new && !amount_grew(gate, comparison->amount_before, comparison->amount_after))
        return VERDICT_PASSED;
    if (time_grew(gate, &change->self))
        return VERDICT_SELF;
    if (!is_new && !comparison->estimated && time_grew(gate, &change->total))
        return VERDICT_TOTAL;
    return VERDICT_PASSED;
}

static long double measure_of(const struct change *change, enum verdict measure, bool after)
{
    const struct time_change *time = measure == VERDICT_SELF ? &change->self : &change->total;
    if (measure == VERDICT_CALLS)
        return after ? change->like_calls.after : change->like_calls.before;
    return after ? time->after : time->before;
}

static int compare_measures(const void *left, const void *right)
{
    return COMPARE(*(const long double *)left, *(const long double *)right);
}

/* Whether the change's siblings can be paired up so that none of them grew too much. The compiler
 * may then only have numbered them anew. Pairing them by size finds such a way if there is one;
 * where there are more of them now, the largest count as new. */
static bool may_be_renumbered(const struct gate *gate, const struct comparison *comparison,
                              const struct change *change, enum verdict measure)
{
    VECTOR(long double) before = {0}, after = {0};
    const struct change *sibling = change;
    do {
        if (sibling->base_function != NONE)
            VECTOR_PUSH(before, measure_of(sibling, measure, false));
        if (sibling->function != NONE)
            VECTOR_PUSH(after, measure_of(sibling, measure, true));
        sibling = &comparison->changes.items[sibling->next_sibling];
    } while (sibling != change);
    VECTOR_SORT(before, compare_measures);
    VECTOR_SORT(after, compare_measures);

    const bool whole_grew =
        gate->by_calls ? calls_grew(gate, &comparison->all_calls)
                       : amount_grew(gate, comparison->amount_before, comparison->amount_after);
    const double noise = measure == VERDICT_CALLS  ? 0
                         : measure == VERDICT_SELF ? change->self.noise
                                                   : change->total.noise;
    const uint32_t pairs = before.count < after.count ? before.count : after.count;
    bool explained = after.count == pairs || !whole_grew;
    for (uint32_t i = 0; explained && i < pairs; i++) {
        const long double old = before.items[before.count - pairs + i];
        const long double growth = after.items[i] - old;
        explained = growth <= noise || growth * 100 <= old * gate->percent;
    }
    VECTOR_FREE(before);
    VECTOR_FREE(after);
    return explained;
}

enum verdict gate_judge(const struct gate *gate, const struct comparison *comparison,
                        const struct change *change)
{
    const enum verdict verdict = judge_alone(gate, comparison, change);
    const bool has_siblings = &comparison->changes.items[change->next_sibling] != change;
    if (verdict != VERDICT_PASSED && has_siblings &&
        may_be_renumbered(gate, comparison, change, verdict))
        return VERDICT_PASSED;
    return verdict;
}

/* The functions that matter are the costliest, and any large one that seems to have grown. */
double gate_blind_spot(const struct gate *gate, const struct comparison *comparison)
{
    if (gate->by_calls)
        return 0;
    const double tolerable = fmax(TOLERABLE_BLIND_SPOT, gate->percent);
    const struct time_change *costliest = NULL;
    double hidden = 0;
    VECTOR_EACH (change, comparison->changes) {
        const struct time_change *self = &change->self;
        if (!change->judged || self->before <= 0)
            continue;
        if (costliest == NULL || self->before > costliest->before)
            costliest = self;
        if (self->before >= LARGE_SHARE * comparison->amount_before && !self->significant &&
            self->after > self->before * (1 + tolerable / 100))
            hidden = fmax(hidden, 100 * self->noise / self->before);
    }
    if (costliest != NULL)
        hidden = fmax(hidden, 100 * costliest->noise / costliest->before);
    return hidden > tolerable ? hidden : 0;
}
