/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The header's lines on what patching counted, and on what it left alone. */
#include <inttypes.h>
#include <string.h>

#include "model/names/short_name.h"
#include "support/memory.h"
#include "support/text.h"
#include "views/amount.h"
#include "views/header_lines.h"
#include "views/row_order.h"

enum { MODULES_NAMED = 3, FUNCTIONS_NAMED = 3, REASON_LIMIT = 128 };

#define NOTABLE_PERCENT 1.0

/* A module's reason ends a sentence. A function's follows a number of functions. */
static const char *const reasons[REASON_LIMIT] = {
    [FORMAT_REASON_NO_PATCH] = "--no-patch or ARCPROF_PATCH=0 forbade patching",
    [FORMAT_REASON_DEBUGGER] = "a debugger or tracer was attached",
    [FORMAT_REASON_VALGRIND] = "it ran under Valgrind",
    [FORMAT_REASON_REFUSED] = "the system forbids changing code",
    [FORMAT_REASON_NO_MEMORY] = "there was no memory for the patches",
    [FORMAT_REASON_PROCESSOR] = "--count patches only x86-64 code, and elsewhere only samples",
    [FORMAT_REASON_RUNNING] = "the code had begun to run before it could be patched",
    [FORMAT_REASON_SYSTEM] = "the loader or the profiler itself runs that code",
    [FORMAT_REASON_NO_TABLES] = "the code has no index of unwind entries",
    [FORMAT_REASON_OWN_CODE] = "the code inspects or changes itself, or its return addresses",
    [FORMAT_REASON_STRANGE_PLT] = "the PLT is of a kind that cannot be patched",
    [FORMAT_REASON_NAMESPACE] = "dlmopen loaded the code",
    [FORMAT_REASON_ARCHIVE] = "--count needs libarcprof.so, not libarcprof.a",

    [FORMAT_REASON_NO_ROOM] = "with no room for a jump",
    [FORMAT_REASON_UNMOVABLE] = "whose first instructions cannot move",
    [FORMAT_REASON_LOOP] = "with a loop back to the entry",
    [FORMAT_REASON_NOT_DECODED] = "with data or unknown jumps inside",
    [FORMAT_REASON_NOT_CALLED] = "not entered by a call",
    [FORMAT_REASON_PERHAPS_PART] = "that only jumps lead to",
};

/* An unknown reason is taken as FORMAT_REASON_NONE. */
static uint32_t reason_of(const struct omission *omission)
{
    return omission->reason < REASON_LIMIT && reasons[omission->reason] != NULL
               ? omission->reason
               : FORMAT_REASON_NONE;
}

/* What goes before item `index` of a list in which `count` are named, and `more` are not. */
static const char *separator(uint32_t index, uint32_t count, uint32_t more)
{
    return index == 0 ? "" : index + 1 == count && more == 0 ? " and " : ", ";
}

static void add_name(string_list *names, const char *name)
{
    VECTOR_EACH (known, *names)
        if (*known == name)
            return;
    VECTOR_PUSH(*names, name);
}

/* Frees the list. */
static void extend_with_modules(struct header *header, string_list *names)
{
    const uint32_t named = names->count <= MODULES_NAMED + 1 ? names->count : MODULES_NAMED;
    for (uint32_t i = 0; i < named; i++)
        header_extend(header, "%s%s", separator(i, named, names->count - named), names->items[i]);
    if (named < names->count)
        header_extend(header, " and %" PRIu32 " more modules", names->count - named);
    VECTOR_FREE(*names);
}

static string_list modules_with(const struct code *code, uint32_t flags)
{
    string_list names = {0};
    VECTOR_EACH (module, code->modules)
        if ((module->counting & flags) == flags)
            add_name(&names, module->name);
    return names;
}

static void extend_with_left_alone(struct header *header, const struct report *report)
{
    const struct code *code = report->profile->code;
    uint64_t counts[REASON_LIMIT] = {0}, all = 0;
    VECTOR_EACH (omission, report->profile->omissions) {
        if (omission->what == OMITTED_FUNCTIONS) {
            counts[reason_of(omission)] += omission->count;
            all += omission->count;
        }
    }
    double listed = 0, unlisted = 0;
    for (uint32_t i = 0; i < code->functions.count; i++) {
        const uint32_t reason = code->functions.items[i].left_alone;
        const struct function_total *total = &report->summary->functions[i];
        if (reason != FORMAT_REASON_NONE && reason != FORMAT_REASON_PART)
            listed += total->self;
        else if (total->self > 0 && total->calls == 0 && code_left_alone(code, i) &&
                 !code->modules.items[code->functions.items[i].module].unavailable)
            unlisted += total->self;
    }
    if (all > 0) {
        header_extend(header, " Left alone, with no count: %" PRIu64 ", with %.1f%% of the %s", all,
                      percent_of(listed, report->summary->amount),
                      profile_is_time(report->profile) ? "time" : "events");
        const char *before = " (";
        for (uint32_t reason = 0; reason < REASON_LIMIT; reason++) {
            if (counts[reason] == 0)
                continue;
            header_extend(header, "%s%" PRIu64 " %s", before, counts[reason],
                          reasons[reason] ?: "for another reason");
            before = ", ";
        }
        header_extend(header, ").");
    }
    if (percent_of(unlisted, report->summary->amount) >= NOTABLE_PERCENT)
        header_extend(header,
                      " %.1f%% lies in uncounted code that has no unwind entry, or is "
                      "a cold part of a function.",
                      percent_of(unlisted, report->summary->amount));
}

static void describe_patched(struct header *header, const struct report *report)
{
    uint64_t patched = 0;
    string_list names = {0};
    VECTOR_EACH (module, report->profile->code->modules) {
        patched += module->patched_functions;
        if (module->patched_functions > 0)
            add_name(&names, module->name);
    }
    if (patched == 0)
        return;
    header_add(header, PLAIN, "Counted by patching: %" PRIu64 " function%s of ", patched,
               text_plural(patched));
    extend_with_modules(header, &names);
    header_extend(header, ".");
    extend_with_left_alone(header, report);
}

/* GNU gprof's flat profile has no room for a mark, so this line is where they get theirs. */
static void describe_partial(struct header *header, const struct report *report)
{
    const struct code *code = report->profile->code;
    sortable_rows rows = {0};
    bool only_library_calls = true;
    for (uint32_t i = 0; i < code->functions.count; i++) {
        const struct function_total *total = &report->summary->functions[i];
        if (!total->partial)
            continue;
        VECTOR_PUSH(rows,
                    {.calls = total->calls, .name = code->functions.items[i].name, .index = i});
        only_library_calls &= !(code->functions.items[i].flags & FUNCTION_COUNTED);
    }
    if (rows.count == 0)
        return;
    header_add(header, PLAIN, "Partly counted");
    string_list callers = modules_with(code, MODULE_COUNTS_LIBRARY_CALLS);
    if (only_library_calls && callers.count > 0) {
        header_extend(header, ", only as called from ");
        extend_with_modules(header, &callers);
    }
    VECTOR_FREE(callers);
    header_extend(header, ": ");
    const uint32_t named = rows_arrange(&rows, SORT_CALLS, FUNCTIONS_NAMED);
    for (uint32_t i = 0; i < named; i++) {
        char *name = short_name(function_source_name(&code->functions.items[rows.items[i].index]),
                                (struct name_form){0});
        header_extend(header, "%s%s %" PRIu64 "+", separator(i, named, rows.count - named), name,
                      rows.items[i].calls);
        free(name);
    }
    if (named < rows.count)
        header_extend(header, " and %" PRIu32 " more", rows.count - named);
    header_extend(header, ".%s",
                  report->profile->estimated ? " Their time is given to no caller." : "");
    VECTOR_FREE(rows);
}

static void describe_untraced(struct header *header, const struct summary *summary)
{
    double calls = 0, untraced = 0;
    VECTOR_EACH (arc, summary->arcs) {
        calls += (double)KNOWN_CALLS(arc);
        untraced += HAS_CALLS(arc) ? (double)arc->untraced : 0;
    }
    if (percent_of(untraced, calls) >= NOTABLE_PERCENT)
        header_add(header, PLAIN,
                   "Up to %.1f%% of the calls are tail calls, shown under a caller further up.",
                   percent_of(untraced, calls));
}

static string_list modules_omitted(const struct profile *profile, enum omitted what,
                                   uint32_t reason)
{
    string_list names = {0};
    VECTOR_EACH (omission, profile->omissions)
        if (omission->what == what && reason_of(omission) == reason &&
            omission->reason != FORMAT_REASON_INSTRUMENTED) /* its own hooks count it */
            add_name(&names, profile_module_name(profile, omission->module));
    return names;
}

/* Whether a module that --count left alone for this reason has counts all the same. */
static bool kept_own_counts(const struct profile *profile, uint32_t reason)
{
    VECTOR_EACH (omission, profile->omissions) {
        if (omission->what != OMITTED_MODULE || reason_of(omission) != reason)
            continue;
        VECTOR_EACH (function, profile->code->functions)
            if (function->module == omission->module &&
                (function->flags & (FUNCTION_COUNTED | FUNCTION_PATCHED)) == FUNCTION_COUNTED)
                return true;
    }
    return false;
}

static void describe_omitted(struct header *header, const struct profile *profile, uint32_t reason)
{
    string_list functions = modules_omitted(profile, OMITTED_MODULE, reason);
    string_list calls = modules_omitted(profile, OMITTED_LIBRARY_CALLS, reason);
    if (functions.count + calls.count == 0)
        return;
    /* Library calls are counted unasked, so to go without them is no cause for alarm. */
    header_add(header, functions.count > 0 ? CAUTION : PLAIN, "Not counted: the ");
    if (functions.count == calls.count &&
        memcmp(functions.items, calls.items, calls.count * sizeof *calls.items) == 0) {
        header_extend(header, "functions and ");
        VECTOR_FREE(functions);
    } else if (functions.count > 0) {
        header_extend(header, "functions of ");
        extend_with_modules(header, &functions);
        header_extend(header, "%s", calls.count > 0 ? ", and the " : "");
    }
    if (calls.count > 0) {
        header_extend(header, "library calls of ");
        extend_with_modules(header, &calls);
    }
    header_extend(header, ", as %s.", reasons[reason] ?: "the code could not be patched");
    if (kept_own_counts(profile, reason))
        header_extend(header, " The counts of -pg and -finstrument-functions remain.");
}

static void describe_slots(struct header *header, const struct profile *profile)
{
    uint64_t slots = 0;
    string_list names = {0};
    VECTOR_EACH (omission, profile->omissions) {
        if (omission->what == OMITTED_SLOTS && omission->count > 0) {
            slots += omission->count;
            add_name(&names, profile_module_name(profile, omission->module));
        }
    }
    if (slots == 0)
        return;
    header_add(header, PLAIN, "Not counted: some calls to %" PRIu64 " library function%s from ",
               slots, text_plural(slots));
    extend_with_modules(header, &names);
    header_extend(header, ", at places that could not be patched.");
}

static void describe_mixed(struct header *header, const struct code *code, uint32_t flags,
                           const char *subject)
{
    string_list names = modules_with(code, flags);
    if (names.count == 0)
        return;
    header_add(header, CAUTION, "Only some of the processes counted the %s of ", subject);
    extend_with_modules(header, &names);
    header_extend(header, ", so those counts are partial.");
}

void header_describe_counts(struct header *header, const struct report *report)
{
    const struct profile *profile = report->profile;
    describe_patched(header, report);
    describe_partial(header, report);
    describe_untraced(header, report->summary);
    for (uint32_t reason = 0; profile->omissions.count > 0 && reason < REASON_LIMIT; reason++)
        describe_omitted(header, profile, reason);
    describe_slots(header, profile);
    VECTOR_EACH (request, profile->count_requests)
        if (!request->matched)
            header_add(header, CAUTION, "Not counted: %.200s, as no such module was loaded.",
                       request->name);
    describe_mixed(header, profile->code, MODULE_COUNTS_FUNCTIONS | MODULE_MISSES_FUNCTIONS,
                   "functions");
    describe_mixed(header, profile->code, MODULE_COUNTS_LIBRARY_CALLS | MODULE_MISSES_LIBRARY_CALLS,
                   "library calls");
}
