/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Pairs the functions of two profiles, and weighs each change against its noise. */
#include "compare/comparison.h"

#include <math.h>
#include <string.h>

#include "compare/counts.h"
#include "compare/matching.h"
#include "compare/noise.h"
#include "compare/numbered.h"
#include "compare/spread.h"
#include "model/amount.h"
#include "support/memory.h"
#include "support/text.h"

/* The chance that an unchanged program shows any false slowdown, however many functions it has.
 * It is shared out by size, so that a crowd of small functions does not blunt the test of a large
 * one. */
static const double RISK_IN_SELF_TIMES = 0.02, RISK_IN_TOTALS = 0.005;

/* The standard deviation of a function's time between two runs on a crowded machine, as a share.
 * Other programs take the caches and the core's other thread; on the wall clock, the core too. */
static const double CROWDING_OF_CPU_TIME = 0.25, CROWDING_OF_WALL_TIME = 0.35;

enum { FEWEST_REPEATS = 3 };

struct side {
    const struct profile *profile;
    const struct summary *summary;
    uint32_t runs;
    struct function_spread *over_runs; /* NULL unless the runs repeat one command */
};

/* A run's command is that of its first process. */
static bool runs_repeat(const struct profile *profile, const struct grouping *runs)
{
    const struct process **first = NEW_ARRAY(const struct process *, runs->count);
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        const struct process **known = &first[runs->of_process[i]];
        if (*known == NULL || profile->processes.items[i].start_ns < (*known)->start_ns)
            *known = &profile->processes.items[i];
    }
    bool repeat = runs->count >= FEWEST_REPEATS;
    for (uint32_t run = 1; repeat && run < runs->count; run++)
        repeat = strcmp(first[run]->command, first[0]->command) == 0;
    free(first);
    return repeat;
}

static struct side side_create(struct comparison_side given)
{
    const struct profile *profile = given.profile;
    struct side side = {.profile = profile, .summary = given.summary};
    struct grouping runs = {NEW_ARRAY(uint32_t, profile->processes.count), 0};
    struct map run_of_id = {0};
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        uint32_t *run = map_entry(&run_of_id, profile->processes.items[i].run_id, 0);
        if (*run == NONE)
            *run = runs.count++;
        runs.of_process[i] = *run;
    }
    side.runs = runs.count;
    if (runs_repeat(profile, &runs))
        side.over_runs = spread_compute(profile, &runs);
    map_free(&run_of_id);
    free(runs.of_process);
    return side;
}

static struct function_total total_of(const struct side *side, uint32_t function)
{
    return function == NONE ? (struct function_total){0} : side->summary->functions[function];
}

/* Each thread of a team calls these for itself. */
static bool is_openmp_runtime(const struct function *function)
{
    static const char *const prefixes[] = {"omp_", "GOMP_", "__kmpc_", NULL};
    return (function->flags & FUNCTION_PARTLY_COUNTED) &&
           text_starts_with_any(function->symbol, prefixes);
}

static void add_change(struct comparison *comparison, const struct side *before,
                       const struct side *after, uint32_t base_function, uint32_t function)
{
    const struct profile *profile = function != NONE ? after->profile : before->profile;
    const struct function *named =
        &profile->code->functions.items[function != NONE ? function : base_function];
    const struct function_total old = total_of(before, base_function);
    const struct function_total new = total_of(after, function);
    const bool paired = base_function != NONE && function != NONE;
    struct change change = {
        .base_function = base_function,
        .function = function,
        .name = named->name,
        .module = profile_module_name(profile, named->module),
        .unit = named->unit,
        .self = {.before = old.self, .after = new.self},
        .total = {.before = old.total, .after = new.total},
        .judged =
            !(named->flags & FUNCTION_SYNTHETIC) && (paired || !(named->flags & FUNCTION_UNNAMED)),
        .per_thread = numbered_is_parallel_body(named) || is_openmp_runtime(named),
    };
    VECTOR_PUSH(comparison->changes, change);
}

static void pair_functions(struct comparison *comparison, const struct side *before,
                           const struct side *after, const uint32_t *partner)
{
    bool *paired = NEW_ARRAY(bool, before->profile->code->functions.count);
    for (uint32_t i = 0; i < after->profile->code->functions.count; i++) {
        if (after->summary->functions[i].present)
            add_change(comparison, before, after, partner[i], i);
        if (partner[i] != NONE)
            paired[partner[i]] = true;
    }
    for (uint32_t i = 0; i < before->profile->code->functions.count; i++)
        if (before->summary->functions[i].present && !paired[i])
            add_change(comparison, before, after, i, NONE);
    free(paired);
}

/* The variance of a sum over runs, estimated from how much the runs differ. */
static double variance_of_sum(const struct time_spread *spread, uint32_t runs)
{
    return fmax(runs * spread->sum_of_squares - spread->sum * spread->sum, 0) / (runs - 1);
}

static struct observation observe(const struct side *side, uint32_t function, bool self)
{
    const struct function_total total = total_of(side, function);
    const uint64_t signals = self ? total.self_signals : total.total_signals;
    struct observation seen = {
        .amount = self ? total.self : total.total,
        .whole = side->summary->amount,
        .sample = side->profile->period,
        .runs = side->over_runs != NULL ? side->runs : 0,
    };
    /* A signal that came late stands for several periods at once, so such samples measure time more
     * coarsely. */
    if (signals > 0)
        seen.sample = fmax(seen.sample, seen.amount / (double)signals);
    if (total.counted && !side->profile->estimated && side->profile->lost.calls == 0) {
        seen.stretches = (double)total.calls;
        seen.callees = total.total - seen.amount;
    }
    if (side->over_runs != NULL && function != NONE) {
        const struct function_spread *spread = &side->over_runs[function];
        seen.run_variance = variance_of_sum(self ? &spread->self : &spread->total, side->runs);
    }
    return seen;
}

static void weigh(struct time_change *time, const struct observation *before,
                  const struct observation *after, const struct noise_model *model)
{
    time->noise = noise_bound(before, after, model);
    time->significant = fabs(time->after - time->before) > time->noise;
}

static void weigh_changes(struct comparison *comparison, const struct side *before,
                          const struct side *after, struct noise_model model, bool self)
{
    double sum = 0;
    VECTOR_EACH (change, comparison->changes) {
        const struct time_change *time = self ? &change->self : &change->total;
        sum += time->before + time->after;
    }
    VECTOR_EACH (change, comparison->changes) {
        struct time_change *time = self ? &change->self : &change->total;
        if (time->before + time->after <= 0)
            continue;
        const struct observation old = observe(before, change->base_function, self);
        const struct observation new = observe(after, change->function, self);
        const double risk = self ? RISK_IN_SELF_TIMES : RISK_IN_TOTALS;
        const double share = (time->before + time->after) / sum;
        model.risk = risk * share;
        model.encloses_others = !self;
        weigh(time, &old, &new, &model);
    }
}

/* Repeated runs show the crowd's effect by themselves. */
static double crowding_of(const struct comparison *comparison,
                          const struct comparison_options *options)
{
    if (!comparison->crowded || comparison->repeated || options->jitter_given)
        return 0;
    return comparison->base->clock == FORMAT_CLOCK_WALL ? CROWDING_OF_WALL_TIME
                                                        : CROWDING_OF_CPU_TIME;
}

/* Where nothing was spent in callees, self and total are one measurement, with one verdict. */
static void unite_verdicts(struct change *change)
{
    if (compare_amounts(change->self.before, change->total.before) != 0 ||
        compare_amounts(change->self.after, change->total.after) != 0)
        return;
    change->self.noise = change->total.noise = fmin(change->self.noise, change->total.noise);
    change->self.significant |= change->total.significant;
    change->total.significant = change->self.significant;
}

static enum fate fate_of(const struct change *change)
{
    const bool is_new = change->base_function == NONE;
    if (!is_new && change->function != NONE)
        return FATE_KEPT;
    if (change->self.significant || change->total.significant || change->like_calls.before_known)
        return is_new ? FATE_NEW : FATE_VANISHED;
    return FATE_UNCERTAIN;
}

static double distance(const struct time_change *time)
{
    return fabs(time->after - time->before);
}

static uint64_t calls_distance(const struct calls_change *calls)
{
    if (!calls->before_known || !calls->after_known)
        return 0;
    return calls->after > calls->before ? calls->after - calls->before
                                        : calls->before - calls->after;
}

static int compare_texts(const char *left, const char *right)
{
    return strcmp(left != NULL ? left : "", right != NULL ? right : "");
}

static int compare_changes(const void *left, const void *right, void *by_calls)
{
    const struct change *a = left, *b = right;
    const int in_calls = COMPARE(calls_distance(&b->like_calls), calls_distance(&a->like_calls));
    int order = *(const bool *)by_calls ? in_calls : 0;
    if (order == 0)
        order = compare_amounts(distance(&b->self), distance(&a->self));
    if (order == 0)
        order = compare_amounts(distance(&b->total), distance(&a->total));
    if (order == 0)
        order = in_calls;
    if (order == 0)
        order = compare_amounts(b->total.after, a->total.after);
    if (order == 0)
        order = compare_texts(a->name, b->name);
    if (order == 0)
        order = compare_texts(a->module, b->module);
    return order != 0 ? order : compare_texts(a->unit, b->unit);
}

static uint32_t *index_changes(const struct comparison *comparison, uint32_t functions, bool base)
{
    uint32_t *change_of = new_indexes(functions);
    for (uint32_t i = 0; i < comparison->changes.count; i++) {
        const struct change *change = &comparison->changes.items[i];
        const uint32_t function = base ? change->base_function : change->function;
        if (function != NONE)
            change_of[function] = i;
    }
    return change_of;
}

void comparison_compute(struct comparison *comparison, struct comparison_side before,
                        struct comparison_side after, const struct comparison_options *options)
{
    const struct side old = side_create(before), new = side_create(after);
    *comparison = (struct comparison){
        .base_name = options->base_name,
        .base = before.profile,
        .base_summary = before.summary,
        .amount_before = before.summary->amount,
        .amount_after = after.summary->amount,
        .estimated = before.profile->estimated || after.profile->estimated,
        .runs_before = old.runs,
        .runs_after = new.runs,
        .repeated = old.over_runs != NULL &&new.over_runs != NULL,
        .crowded = profile_is_time(after.profile) &&
                   ((before.profile->flags | after.profile->flags) & FORMAT_FLAG_CROWDED) != 0,
    };
    uint32_t *partner = match_functions(before, after);
    pair_functions(comparison, &old, &new, partner);
    free(partner);
    counts_compare(comparison, before, after);
    const struct noise_model model = {.jitter = options->jitter,
                                      .crowding = crowding_of(comparison, options)};
    weigh_changes(comparison, &old, &new, model, true);
    weigh_changes(comparison, &old, &new, model, false);
    VECTOR_EACH (change, comparison->changes) {
        unite_verdicts(change);
        change->fate = fate_of(change);
    }
    free(old.over_runs);
    free(new.over_runs);

    bool by_calls = options->by_calls;
    if (comparison->changes.count > 0)
        qsort_r(comparison->changes.items, comparison->changes.count, sizeof(struct change),
                compare_changes, &by_calls);
    numbered_link_siblings(comparison, after.profile);
    comparison->change_of = index_changes(comparison, after.profile->code->functions.count, false);
    comparison->change_of_base =
        index_changes(comparison, before.profile->code->functions.count, true);
}

void comparison_free(struct comparison *comparison)
{
    VECTOR_FREE(comparison->changes);
    free(comparison->change_of);
    free(comparison->change_of_base);
}
