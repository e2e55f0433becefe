/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A new function has no time to grow from, and may only have been renamed or split off. So it
 * fails the gate only if the whole program grew too much as well. */
#include "compare/gate.h"

#include "model/amount.h"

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

enum verdict gate_judge(const struct gate *gate, const struct comparison *comparison,
                        const struct change *change)
{
    const bool is_new = change->base_function == NONE;
    if (!change->judged)
        return VERDICT_PASSED;
    if (gate->by_calls) {
        const bool excused = is_new && !calls_grew(gate, &comparison->all_calls);
        return !excused && calls_grew(gate, &change->calls) ? VERDICT_CALLS : VERDICT_PASSED;
    }
    if (is_new && !amount_grew(gate, comparison->amount_before, comparison->amount_after))
        return VERDICT_PASSED;
    if (time_grew(gate, &change->self))
        return VERDICT_SELF;
    if (!is_new && !comparison->estimated && time_grew(gate, &change->total))
        return VERDICT_TOTAL;
    return VERDICT_PASSED;
}
