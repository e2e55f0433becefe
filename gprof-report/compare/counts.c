/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Two runs need not have counted the same things. A count that one of them could not have had is
 * unknown there, and not zero. */
#include "compare/counts.h"

#include <string.h>

#include "support/memory.h"

struct party {
    const struct code *code;
    const struct summary *summary;
    bool has_hooks;
    /* For each module: whether the other side counted its functions, and its library calls. */
    bool *functions_there, *library_calls_there;
    uint64_t *like_calls; /* for each function: from the modules that both sides counted */
    struct string_pool symbols;
    struct map left_alone, misses_library_calls; /* by symbol */
};

struct count {
    uint64_t value;
    bool known, partial;
};

bool counts_have_hooks(const struct profile *profile)
{
    VECTOR_EACH (function, profile->code->functions)
        if ((function->flags & (FUNCTION_COUNTED | FUNCTION_PATCHED)) == FUNCTION_COUNTED)
            return true;
    VECTOR_EACH (call, profile->calls)
        if (call->count > 0 && !(profile->code->functions.items[call->callee].flags &
                                 (FUNCTION_PATCHED | FUNCTION_PARTLY_COUNTED)))
            return true;
    return false;
}

/* Whether the modules of `other` that stand for `module` exist, and all have the property. Those
 * are its namesakes. A program that has none may have been renamed, so any program will do. */
static bool holds_there(const struct module *module, const struct code *other,
                        bool (*property)(const struct module *))
{
    bool named = false, any = false, all = true;
    VECTOR_EACH (candidate, other->modules)
        named |= strcmp(candidate->name, module->name) == 0;
    VECTOR_EACH (candidate, other->modules) {
        if (named ? strcmp(candidate->name, module->name) == 0
                  : candidate->executable && module->executable) {
            any = true;
            all &= property(candidate);
        }
    }
    return any && all;
}

static uintptr_t symbol_key(struct party *party, const struct function *function)
{
    return (uintptr_t)string_pool_add(&party->symbols, function->symbol);
}

static struct party party_create(struct comparison_side side, const struct code *other)
{
    const struct code *code = side.profile->code;
    struct party party = {.code = code,
                          .summary = side.summary,
                          .has_hooks = counts_have_hooks(side.profile),
                          .functions_there = NEW_ARRAY(bool, code->modules.count),
                          .library_calls_there = NEW_ARRAY(bool, code->modules.count),
                          .like_calls = NEW_ARRAY(uint64_t, code->functions.count)};
    for (uint32_t i = 0; i < code->modules.count; i++) {
        const struct module *module = &code->modules.items[i];
        party.functions_there[i] = holds_there(module, other, module_counts_functions);
        party.library_calls_there[i] = holds_there(module, other, module_counts_library_calls);
    }
    VECTOR_EACH (function, code->functions) {
        if (function->left_alone != 0)
            *map_entry(&party.left_alone, symbol_key(&party, function), 0) = 0;
        if (function->flags & FUNCTION_MISSES_LIBRARY_CALLS)
            *map_entry(&party.misses_library_calls, symbol_key(&party, function), 0) = 0;
    }
    return party;
}

static void add_like_calls(struct party *party, struct party *other)
{
    VECTOR_EACH (arc, party->summary->arcs) {
        if (!arc->counted || !party->summary->functions[arc->callee].partial)
            continue;
        const struct function *caller = &party->code->functions.items[arc->caller];
        if (party->library_calls_there[caller->module] &&
            map_find(&other->misses_library_calls, symbol_key(other, caller), 0) == NONE)
            party->like_calls[arc->callee] = count_sum(party->like_calls[arc->callee], arc->calls);
    }
}

static void party_free(struct party *party)
{
    free(party->functions_there);
    free(party->library_calls_there);
    free(party->like_calls);
    string_pool_free(&party->symbols);
    map_free(&party->left_alone);
    map_free(&party->misses_library_calls);
}

/* Whether `party` would have counted this function of the other side, had it been called. */
static bool would_count(struct party *party, const struct party *other, uint32_t index)
{
    const struct function *function = &other->code->functions.items[index];
    if (map_find(&party->left_alone, symbol_key(party, function), 0) != NONE)
        return false;
    return (function->module != NONE && other->functions_there[function->module]) ||
           (party->has_hooks && !(function->flags & FUNCTION_PATCHED));
}

/* `own` and `partner` are one function in `party` and in `other`. Either may be NONE. */
static struct count count_in(struct party *party, uint32_t own, const struct party *other,
                             uint32_t partner)
{
    const struct function_total *total = own != NONE ? &party->summary->functions[own] : NULL;
    if (total != NULL && HAS_CALLS(total))
        return (struct count){total->calls, true, total->partial};
    /* No module that both sides counted made a call here, unless a filter hid the count. */
    if (partner != NONE && other->like_calls[partner] > 0)
        return (struct count){0, total == NULL || total->calls == 0, true};
    return (struct count){.known = total == NULL && other->summary->functions[partner].counted &&
                                   would_count(party, other, partner)};
}

static struct calls_change like_calls_of(const struct change *change, const struct party *before,
                                         const struct party *after)
{
    struct calls_change calls = change->calls;
    if (!calls.before_known || !calls.after_known || calls.before_partial != calls.after_partial)
        return (struct calls_change){0};
    if (!calls.after_partial)
        return calls;
    calls.before = change->base_function != NONE ? before->like_calls[change->base_function] : 0;
    calls.after = change->function != NONE ? after->like_calls[change->function] : 0;
    calls.before_known = calls.after_known = calls.before > 0 || calls.after > 0;
    return calls;
}

static bool has_counts(const struct party *party)
{
    for (uint32_t i = 0; i < party->code->functions.count; i++)
        if (HAS_CALLS(&party->summary->functions[i]))
            return true;
    return false;
}

void counts_compare(struct comparison *comparison, struct comparison_side before,
                    struct comparison_side after)
{
    struct party old = party_create(before, after.profile->code);
    struct party new = party_create(after, before.profile->code);
    add_like_calls(&old, &new);
    add_like_calls(&new, &old);
    comparison->all_calls = comparison->library_calls =
        (struct calls_change){.before_known = has_counts(&old), .after_known = has_counts(&new)};
    VECTOR_EACH (change, comparison->changes) {
        const struct count was = count_in(&old, change->base_function, &new, change->function);
        const struct count is = count_in(&new, change->function, &old, change->base_function);
        change->calls = (struct calls_change){.before = was.value,
                                              .after = is.value,
                                              .before_known = was.known,
                                              .after_known = is.known,
                                              .before_partial = was.known && was.partial,
                                              .after_partial = is.known && is.partial};
        change->like_calls = like_calls_of(change, &old, &new);
        if (change->per_thread)
            continue;
        struct calls_change *sum =
            change->calls.after_partial ? &comparison->library_calls : &comparison->all_calls;
        sum->before = count_sum(sum->before, change->like_calls.before);
        sum->after = count_sum(sum->after, change->like_calls.after);
    }
    party_free(&old);
    party_free(&new);
}
