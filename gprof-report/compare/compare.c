/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Checks that a comparison can be made, makes it, and words the verdict. */
#include "compare/compare.h"

#include <inttypes.h>

#include "compare/first_calls.h"
#include "compare/grounds.h"
#include "compare/ranks.h"
#include "model/amount.h"
#include "support/text.h"

enum { FAILURES_NAMED = 20 };

void compare_needs(const struct compare_options *options, struct read_options *read)
{
    read->processes |= options->base != NULL;
    read->threads |= options->ranks;
    read->lines |= options->order;
    /* A function that was left alone, and never sampled, must not pass for one that never ran. */
    read->unused_functions |= options->gate.enabled && options->gate.by_calls;
}

static bool check_order(const struct profile *profile, struct error *error)
{
    const struct first_calls calls = first_calls_compute(profile);
    free(calls.items);
    if (calls.count == 0 && calls.unordered > 0)
        return fail(error, "--order: a plain gmon.out does not keep the order of calls; run the "
                           "program under arcprof, or link it with -larcprof");
    if (calls.count == 0)
        return fail(error, "--order: no call was counted%s",
                    profile_lacks_hooks(profile)
                        ? "; run under 'arcprof --count', or compile the program with -pg"
                        : "");
    if (calls.unordered > 0)
        warning("--order leaves out %" PRIu32 " function%s that only a plain gmon.out counted",
                calls.unordered, text_plural(calls.unordered));
    return true;
}

bool compare_check(const struct profile *profile, const struct compare_options *options,
                   struct error *error)
{
    if (options->ranks && !ranks_exist(profile))
        return fail(error, "--ranks: no process here is a rank; record with mpirun or srun");
    return !options->order || check_order(profile, error);
}

static void warn_of_unfair_comparison(const struct comparison *comparison,
                                      struct comparison_side after, const struct gate *gate)
{
    const struct profile *base = comparison->base, *profile = after.profile;
    if (comparison->runs_before != comparison->runs_after && comparison->runs_before > 0 &&
        comparison->runs_after > 0)
        warning("this compares the sum of %" PRIu32 " run%s before with that of %" PRIu32 " after",
                comparison->runs_before, text_plural(comparison->runs_before),
                comparison->runs_after);
    if (base->processes.count > 0 && base->processes.count == profile->processes.count &&
        base->processes.items[0].id == profile->processes.items[0].id)
        warning("both sides of the comparison hold the same recording");
    if (gate->enabled && gate->by_calls && (base->lost.calls || profile->lost.calls))
        warning("some calls were lost, so the counts that the gate judges are not exact");
}

bool compare_profiles(struct comparison *comparison, struct comparison_side before,
                      struct comparison_side after, const struct compare_options *options,
                      struct error *error)
{
    if (before.profile->clock != after.profile->clock)
        return fail(error, "%s: its clock is %s, and cannot be compared with %s", options->base,
                    clock_name(before.profile->clock), clock_name(after.profile->clock));
    comparison_compute(comparison, before, after,
                       &(struct comparison_options){options->base, options->gate.by_calls,
                                                    options->jitter, options->jitter_given});
    warn_of_unfair_comparison(comparison, after, &options->gate);
    return true;
}

static void name_failure(const struct profile *profile, const struct change *change,
                         enum verdict verdict)
{
    const struct time_change *time = verdict == VERDICT_SELF ? &change->self : &change->total;
    const int decimals = amount_decimals(profile);
    if (verdict == VERDICT_CALLS)
        warning("%s: calls%s grew from %" PRIu64 " to %" PRIu64, change->name,
                change->like_calls.after_partial ? " from counted modules" : "",
                change->like_calls.before, change->like_calls.after);
    else
        warning("%s: %s grew from %.*f to %.*f %s; noise explains %.*f", change->name,
                verdict == VERDICT_SELF ? "self" : "total", decimals, time->before, decimals,
                time->after, profile_unit(profile), decimals, time->noise);
}

static void warn_of_noise(const struct gate *gate, const struct comparison *comparison)
{
    const double blind_spot = gate_blind_spot(gate, comparison);
    if (blind_spot <= 0)
        return;
    warning("--fail-above: the noise is too large to judge %g%%: a growth of %.0f%% could pass "
            "unseen%s. %s, or judge counts with --by=calls",
            gate->percent, blind_spot,
            comparison->crowded ? ", and the machine was busy with other work" : "",
            comparison->repeated  ? "Record more runs on each side, on a quiet machine"
            : comparison->crowded ? "Record on a quiet machine, or three or more runs on each side"
                                  : "Run for longer, or record three or more runs on each side");
}

bool compare_apply_gate(const struct gate *gate, const struct comparison *comparison,
                        struct comparison_side after, struct error *error)
{
    if (!gate->enabled)
        return true;
    if (!grounds_check(gate, comparison, after, error))
        return false;
    uint32_t failures = 0;
    VECTOR_EACH (change, comparison->changes) {
        const enum verdict verdict = gate_judge(gate, comparison, change);
        if (verdict != VERDICT_PASSED && failures++ < FAILURES_NAMED)
            name_failure(after.profile, change, verdict);
    }
    if (failures == 0) {
        warn_of_noise(gate, comparison);
        return true;
    }
    fail(error, "--fail-above: %" PRIu32 " function%s grew by more than %g%%", failures,
         text_plural(failures), gate->percent);
    error->status = STATUS_GATE_TRIPPED;
    return false;
}
