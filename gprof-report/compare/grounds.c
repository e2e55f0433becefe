/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A run that crashed, another program and an empty selection all show no growth. */
#include "compare/grounds.h"

#include "compare/counts.h"

#include <string.h>

#include "model/names/symspec.h"
#include "model/overview/authorship.h"
#include "support/memory.h"
#include "support/text.h"

static bool check_focus(const struct gate *gate, const struct profile *profile, struct error *error)
{
    VECTOR_EACH (word, gate->focus)
        if (symspec_fit(*word, profile) == FIT_NONE)
            return fail(error, "--fail-above: --focus=%s matches no function, so it was not judged",
                        *word);
    return true;
}

static bool is_same_program(const struct profile *base, const struct process *before,
                            const struct profile *profile, const struct process *after)
{
    const char *old = profile_module_name(base, before->executable);
    const char *new = profile_module_name(profile, after->executable);
    return old != NULL && new != NULL &&strcmp(old, new) == 0;
}

/* A program may kill a helper in every run. That excuses only the same program, or any if this one
 * is not in the base and so may have been renamed. */
static bool also_ended_abruptly(const struct profile *base, const struct profile *profile,
                                const struct process *process)
{
    bool any_abrupt = false, any_same = false;
    VECTOR_EACH (before, base->processes) {
        const bool same = is_same_program(base, before, profile, process);
        if (same && before->ended == ENDED_ABRUPTLY)
            return true;
        any_abrupt |= before->ended == ENDED_ABRUPTLY;
        any_same |= same;
    }
    return any_abrupt && !any_same;
}

/* NULL if there is none. */
static const struct process *first_process(const struct profile *profile)
{
    const struct process *first = NULL;
    VECTOR_EACH (process, profile->processes)
        if (process->ended != ENDED_EXEC && (first == NULL || process->start_ns < first->start_ns))
            first = process;
    return first;
}

static bool check_endings(const struct profile *base, const struct profile *profile,
                          struct error *error)
{
    const struct process *first = first_process(profile), *base_first = first_process(base);
    const bool base_exited = base_first != NULL && base_first->ended == ENDED_EXIT;
    VECTOR_EACH (process, profile->processes)
        if (process->ended == ENDED_ABRUPTLY &&
            ((process == first && base_exited) || !also_ended_abruptly(base, profile, process)))
            return fail(error,
                        "--fail-above: process %d ended abruptly and the base did not, so it may "
                        "have done only part of its work: %s",
                        process->pid, process->command);
    if ((profile->flags & ~base->flags & PROFILE_FLAG_CUT) != 0)
        return fail(error, "--fail-above: a recording is cut short, so part of the run is missing");
    if (first == NULL || !base_exited)
        return true;
    if (first->ended == ENDED_RUNNING && profile->window == 0)
        warning("--fail-above: the run has not ended, so only its start was judged");
    else if (first->ended == ENDED_EXIT && first->exit_status != base_first->exit_status)
        warning("--fail-above: the run exited with status %d and the base with %d",
                first->exit_status, base_first->exit_status);
    return true;
}

/* Any two programs have these in common. */
static bool is_in_every_program(const struct function *function)
{
    static const char *const names[] = {"main",
                                        "MAIN__",
                                        "_init",
                                        "__do_global_dtors_aux",
                                        "_fini",
                                        "frame_dummy",
                                        "register_tm_clones",
                                        "deregister_tm_clones",
                                        NULL};
    return text_is_any(function->symbol, names) || (function->flags & FUNCTION_SYNTHETIC) != 0;
}

/* For each function, whether it is of the program's own and tells it from other programs. Sets
 * `any` if one of those ran. The caller frees the array. */
static bool *find_telling(struct comparison_side side, bool *any)
{
    const struct code *code = side.profile->code;
    enum authorship *authorship = authorship_find(side.profile, side.summary);
    bool *telling = NEW_ARRAY(bool, code->functions.count);
    for (uint32_t i = 0; i < code->functions.count; i++) {
        telling[i] = authorship[i] == CODE_OWN && side.summary->functions[i].present &&
                     !is_in_every_program(&code->functions.items[i]);
        /* A run without --count has no trace of a function that only its patch saw. */
        *any |= telling[i] && (side.summary->functions[i].total > 0 ||
                               !(code->functions.items[i].flags & FUNCTION_PATCHED));
    }
    free(authorship);
    return telling;
}

/* Where neither side has a function of its own but main, as when all were inlined, the time of main
 * and of the libraries is all that there is to judge. */
static bool shares_functions(const struct gate *gate, const struct comparison *comparison,
                             struct comparison_side after)
{
    bool any_telling = false, shares = false;
    free(find_telling((struct comparison_side){comparison->base, comparison->base_summary},
                      &any_telling));
    bool *telling = find_telling(after, &any_telling);
    VECTOR_EACH (change, comparison->changes) {
        if (change->function == NONE || change->base_function == NONE || !change->judged)
            continue;
        shares |= telling[change->function];
        if (!any_telling)
            shares |=
                !gate->by_calls ||
                (change->like_calls.before_known &&
                 !is_in_every_program(&after.profile->code->functions.items[change->function]));
    }
    free(telling);
    return shares;
}

bool grounds_check(const struct gate *gate, const struct comparison *comparison,
                   struct comparison_side after, struct error *error)
{
    if (!check_focus(gate, after.profile, error) ||
        !check_endings(comparison->base, after.profile, error))
        return false;
    const struct calls_change *calls = &comparison->all_calls;
    /* A base may be older than --count. A run that lost its counts must not pass unjudged. */
    if (gate->by_calls && !calls->before_known && calls->after_known &&
        !counts_have_hooks(after.profile)) {
        warning("--by=calls: %s was recorded without --count, so no call was judged",
                comparison->base_name);
        return true;
    }
    if (gate->by_calls && !(calls->before_known && calls->after_known))
        return fail(error, "--by=calls: %s has no call counts to judge%s",
                    calls->before_known ? "the profile" : comparison->base_name,
                    profile_lacks_hooks(calls->before_known ? after.profile : comparison->base)
                        ? "; run under 'arcprof --count', or compile the program with -pg"
                        : "");
    if (!gate->by_calls && after.summary->signals == 0)
        return fail(error, "--fail-above: there are no samples, so no time was judged; run for "
                           "longer, or use --by=calls");
    if (!shares_functions(gate, comparison, after))
        return fail(error,
                    "--fail-above: the run and %s share no function but main, so nothing was "
                    "judged; check that it is of the same program, and has its names",
                    comparison->base_name);
    return true;
}
