/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds what each filter names, runs the passes in order, and notes them for the header. */
#include "filter/filter.h"

#include <stdio.h>
#include <string.h>

#include "filter/passes.h"
#include "model/names/module_match.h"
#include "model/names/symspec.h"
#include "model/parts.h"
#include "model/restack.h"
#include "model/selection.h"
#include "support/memory.h"

static bool chooses_processes(const struct filter_options *options)
{
    return options->pids.count > 0 || options->ranks.count > 0;
}

void filter_needs(const struct filter_options *options, struct read_options *read)
{
    VECTOR_EACH (word, options->focus)
        read->lines |= symspec_needs_lines(*word);
    VECTOR_EACH (word, options->exclude)
        read->lines |= symspec_needs_lines(*word);
    VECTOR_EACH (selector, options->selectors)
        read->lines |= symspec_needs_lines(selector->symspec);
    read->threads |= options->threads.count > 0 || (options->split & SPLIT_THREADS) != 0;
    read->processes |= chooses_processes(options) || (options->split & SPLIT_PROCESSES) != 0;
}

bool filter_names_functions(const struct filter_options *options)
{
    return options->focus.count + options->exclude.count + options->selectors.count > 0;
}

static bool selector_has_fit(const struct selector *selector, const struct profile *profile,
                             enum symspec_fit fit)
{
    const char *text = selector->symspec;
    if (selector->subject != SUBJECT_ARCS)
        return symspec_fit(text, profile) == fit;
    const char *slash = symspec_arc_slash(text);
    char *caller = string_format("%.*s", (int)(slash - text), text);
    const bool has = symspec_fit(caller, profile) == fit || symspec_fit(slash + 1, profile) == fit;
    free(caller);
    return has;
}

bool filter_has_fit(const struct filter_options *options, const struct profile *profile,
                    enum symspec_fit fit)
{
    bool has = false;
    VECTOR_EACH (word, options->focus)
        has |= symspec_fit(*word, profile) == fit;
    VECTOR_EACH (word, options->exclude)
        has |= symspec_fit(*word, profile) == fit;
    VECTOR_EACH (selector, options->selectors)
        has |= selector_has_fit(selector, profile, fit);
    return has;
}

uint32_t filter_effects(const struct filter_options *options)
{
    uint32_t effects = 0;
    if (chooses_processes(options) || options->threads.count + options->phases.count > 0)
        effects |= FILTERED_OWNERS;
    if (options->focus.count + options->exclude.count > 0)
        effects |= FILTERED_SUBTREES;
    if (options->modules.count > 0)
        effects |= FILTERED_MODULES;
    if (options->hide.count > 0)
        effects |= FILTERED_HIDDEN;
    VECTOR_EACH (selector, options->selectors)
        if (selector->subject == SUBJECT_ARCS)
            effects |= FILTERED_ARCS;
    return effects;
}

void filter_owners(struct profile *profile, const bool *kept)
{
    VECTOR_KEEP(sample, profile->samples, kept[sample->owner]);
    VECTOR_KEEP(call, profile->calls, kept[call->owner]);
    VECTOR_KEEP(timing, profile->timings, kept[timing->owner]);
    VECTOR_KEEP(event, profile->events, kept[event->owner]);
}

static const char *focus_option(const struct filter_options *options)
{
    return options->who_calls != NULL ? "--who-calls" : "--focus";
}

static void apply_subtrees(struct profile *profile, const char *option, const string_list *words,
                           enum side side)
{
    if (words->count == 0)
        return;
    bool *selected = NEW_ARRAY(bool, profile->code->functions.count);
    bool any = false;
    VECTOR_EACH (word, *words)
        any |= symspec_select(*word, option, profile, selected);
    if (any || side == KEEP_UNDER) {
        filter_subtrees(profile, selected, side);
        profile_restack(profile, NULL);
    }
    for (uint32_t i = 0; side == KEEP_UNDER && i < profile->code->functions.count; i++)
        profile_edit_code(profile)->functions.items[i].flags |= selected[i] ? FUNCTION_FOCUSED : 0;
    free(selected);
}

static void apply_hide(struct profile *profile, const string_list *words)
{
    if (words->count == 0)
        return;
    bool *modules = NEW_ARRAY(bool, profile->code->modules.count);
    bool any = false;
    VECTOR_EACH (word, *words) {
        if (module_match(*word, profile, modules))
            any = true;
        else
            warning("--hide=%s matches no module of this profile", *word);
    }
    if (any) {
        filter_hidden(profile, modules);
        profile_restack(profile, NULL);
    }
    free(modules);
}

static bool select_phase(const struct profile *profile, const char *name, bool *kept)
{
    bool any = false;
    for (uint32_t i = 0; i < profile->owners.count; i++) {
        const char *phase = profile->owners.items[i].phase;
        if (phase != NULL && strcmp(phase, name) == 0)
            any = kept[i] = true;
    }
    return any;
}

static bool apply_phases(struct profile *profile, const string_list *names, struct error *error)
{
    if (names->count == 0)
        return true;
    bool *kept = NEW_ARRAY(bool, profile->owners.count);
    VECTOR_EACH (name, *names) {
        if (!select_phase(profile, *name, kept)) {
            free(kept);
            return fail(error, "--phase=%s: this profile has no such phase; --phases lists them",
                        *name);
        }
    }
    filter_owners(profile, kept);
    profile_restack(profile, NULL);
    free(kept);
    return true;
}

static double whole_amount(const struct profile *profile)
{
    double amount = 0;
    VECTOR_EACH (sample, profile->samples)
        amount += sample->amount;
    return amount;
}

static void append_words(char **text, const char *option, const string_list *words)
{
    VECTOR_EACH (word, *words)
        string_append(text, " %s=%s", option, *word);
}

static void note_filters(struct profile *profile, const struct filter_options *options,
                         double amount_before)
{
    char *text = string_copy("");
    VECTOR_EACH (pid, options->pids)
        string_append(&text, " --pid=%d", *pid);
    VECTOR_EACH (range, options->ranks) {
        string_append(&text, "%s%d", range == options->ranks.items ? " --only-ranks=" : ",",
                      range->first);
        if (range->last != range->first)
            string_append(&text, "-%d", range->last);
    }
    append_words(&text, "--thread", &options->threads);
    append_words(&text, "--phase", &options->phases);
    append_words(&text, focus_option(options), &options->focus);
    append_words(&text, "--exclude", &options->exclude);
    append_words(&text, "--hide", &options->hide);
    if (*text != '\0') {
        const double amount = whole_amount(profile);
        if (amount < amount_before * (1 - 1e-9))
            string_append(&text, ": shares are of the %.1f%% of the run that is left",
                          100 * amount / amount_before);
        profile_add_note(profile, "Filtered by%s.", text);
    }
    free(text);
    /* --who-calls shows only the calls of its own function, and keeps all of those. */
    if (options->who_calls != NULL && options->exclude.count == 0)
        return;
    VECTOR_EACH (call, profile->calls) {
        if (call->uncounted) {
            profile_add_note(profile,
                             "A count is blank where the filter keeps only some of the calls.");
            break;
        }
    }
}

bool filter_apply(struct profile *profile, const struct filter_options *options,
                  struct error *error)
{
    const double amount_before = whole_amount(profile);
    if (chooses_processes(options) || options->threads.count > 0) {
        if (!filter_tasks(profile, options, error))
            return false;
        profile_restack(profile, NULL);
    }
    /* --focus and --exclude follow chains of calls, some of which were made before a phase began.
     * So they run before --phase drops those calls. */
    apply_subtrees(profile, focus_option(options), &options->focus, KEEP_UNDER);
    apply_subtrees(profile, "--exclude", &options->exclude, KEEP_OUTSIDE);
    if (!apply_phases(profile, &options->phases, error))
        return false;
    apply_hide(profile, &options->hide);
    note_filters(profile, options, amount_before);
    filter_arcs(profile, options);
    return filter_modules(profile, &options->modules, error);
}
