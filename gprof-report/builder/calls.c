/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns counted arcs into calls between functions, each call once. */
#include "builder/generated.h"
#include "builder/state.h"
#include "model/gmon_layout.h"
#include "support/memory.h"
#include "symbols/instruction.h"

/* The function that a hook was told of. In an executable that is not position-independent, the
 * address of a library function is that of its PLT stub, so a stub leads on to the library. */
struct symbol_id entered_code(struct builder *builder, struct code_address at)
{
    const struct symbol_id code = {at.build,
                                   binary_symbol_at(binary_of(builder, at.build), at.address)};
    const struct symbol *symbol = symbol_of(builder, code);
    const uint32_t build = symbol->flags & SYMBOL_PLT
                               ? build_exporting(builder, symbol->name, at.build, at.build)
                               : NONE;
    if (build == NONE)
        return code;
    struct binary *binary = binary_of(builder, build);
    uint32_t count;
    const uint64_t address = symbol_table_exports(&binary->table, symbol->name, &count)->address;
    return (struct symbol_id){build, binary_symbol_at(binary, address)};
}

/* A stub is left only if its library was not recorded. The function then gets its name, but is
 * placed in the stub's module. */
static uint32_t entered_function(struct builder *builder, struct symbol_id code)
{
    const struct symbol *symbol = symbol_of(builder, code);
    return symbol->flags & SYMBOL_PLT ? function_named(builder, code, symbol->name, NULL)
                                      : function_of(builder, code);
}

uint32_t builder_entered_function(struct builder *builder, struct code_address at)
{
    if (at.build != NONE)
        return entered_function(builder, entered_code(builder, at));
    const uint32_t unknown = place_synthetic(builder, NAME_UNKNOWN);
    return builder->places.items[unknown].function;
}

/* How well a call instruction explains an arc. A call of another function still may, as that
 * function can have jumped on to the callee. */
enum fit { FIT_NONE, FIT_OTHER_CALLEE, FIT_INDIRECT, FIT_EXACT };

struct candidate {
    enum fit fit;
    uint64_t return_address;
};

/* Looks for a better call in `caller` that returns to within the rounding above `from`. */
static void improve(struct builder *builder, struct candidate *best, struct symbol_id caller,
                    uint64_t from, struct symbol_id callee)
{
    struct binary *binary = binary_of(builder, caller.build);
    for (uint64_t address = from; caller.symbol != NONE && address - from < GMON_ROUNDING;
         address++) {
        const uint32_t call = binary_call_before(binary, caller.symbol, address);
        const struct branch *branch = call != NONE ? &binary->table.branches.items[call] : NULL;
        if (branch == NULL || is_hook_call(binary, branch))
            continue;
        const enum fit fit = branch->target == symbol_of(builder, callee)->address ? FIT_EXACT
                             : branch->target == 0                                 ? FIT_INDIRECT
                                                   : FIT_OTHER_CALLEE;
        if (fit > best->fit)
            *best = (struct candidate){fit, address};
    }
}

/* A gmon.out rounds return addresses down, which can move one into the function before, or into
 * padding. Finding the real call means decoding instructions, which is slow. So it is done only
 * when the rounding could matter, when the callee is the remainder of a split function (which may
 * have been jumped to), or when an annotated source needs the exact line. */
static uint32_t gmon_caller(struct builder *builder, struct code_address from,
                            struct symbol_id callee)
{
    const struct symbol_table *table = &binary_of(builder, from.build)->table;
    const struct symbol_id first = {from.build, symbol_table_find(table, from.address - 1)};
    const bool inside =
        first.symbol != NONE && from.address + GMON_ROUNDING - symbol_of(builder, first)->address <=
                                    symbol_of(builder, first)->size;
    if (inside && !code_origin(builder, callee).remainder && !builder->read.source_text)
        return place_in(builder, first, from.address);

    const struct symbol_id last = {from.build,
                                   symbol_table_find(table, from.address + GMON_ROUNDING - 2)};
    struct candidate best = {0};
    improve(builder, &best, first, from.address, callee);
    improve(builder, &best, last, from.address, callee);
    if (best.fit != FIT_NONE)
        return place_before(builder, (struct code_address){from.build, best.return_address});
    if (symbol_table_find(table, from.address) == NONE && last.symbol != NONE)
        return place_in(builder, last, symbol_of(builder, last)->address);
    return place_at(builder, from);
}

uint32_t calls_site(struct builder *builder, struct code_address return_address)
{
    if (return_address.build == NONE)
        return place_before_generated(builder, return_address.address);
    if (binary_is_signal_return(binary_of(builder, return_address.build), return_address.address))
        return NONE;
    return place_before(builder, return_address);
}

uint32_t calls_follow_jumps(struct builder *builder, uint32_t site, struct symbol_id callee,
                            bool *jumped)
{
    const struct tail_chain chain =
        site != NONE ? tail_chain_find(builder, site, callee) : (struct tail_chain){0};
    *jumped = chain.count > 0;
    return *jumped ? builder->chain_places.items[chain.first + chain.count - 1] : site;
}

/* The place that really made the call, or NONE. `jumped` tells whether that is a tail call. */
static uint32_t find_caller(struct builder *builder, struct code_address caller,
                            struct symbol_id callee, enum call_kind kind, bool *jumped)
{
    *jumped = false;
    if (kind == CALL_GMON)
        return caller.build == NONE ? NONE : gmon_caller(builder, caller, callee);
    return calls_follow_jumps(builder, calls_site(builder, caller), callee, jumped);
}

/* gcc splits some functions into a head and a remainder, and both call mcount. This tells whether
 * an arc into the remainder repeats a call that the head has counted. No pointer leads to a
 * remainder, so if the caller did not call it directly, the head jumped to it. Nor is it a new call
 * to enter a cold piece, which --count may have taken for a function. */
static bool counted_by_head(struct builder *builder, const struct place *caller,
                            struct symbol_id callee, bool jumped)
{
    if (caller != NULL && continues_call(builder, caller, callee))
        return true;
    if (!builder->options->no_fold_clones && code_origin(builder, callee).hot != callee.symbol)
        return true;
    return !jumped && !(caller != NULL && calls_directly(builder, caller, callee)) &&
           is_jumped_to_by_head(builder, callee);
}

static uint32_t site_of(struct builder *builder, const struct place *caller,
                        struct symbol_id callee)
{
    const uint32_t owner = parallel_owner(builder, caller, callee);
    if (owner != NONE)
        return function_location(builder, owner);
    mark_call_of_remainder(builder, caller, callee);
    return caller->location;
}

static void count_call(struct builder *builder, struct build *build, enum call_kind kind,
                       const struct call *call)
{
    build->has_calls = true;
    builder->code->functions.items[call->callee].flags |= FUNCTION_COUNTED;
    if (kind == CALL_MCOUNT && build->has_enter_hook) {
        if (build->held_calls == NULL) {
            build->held_calls = NEW_ARRAY(struct profile, 1);
            profile_init(build->held_calls);
        }
        profile_add_call(build->held_calls, call);
        return;
    }
    if (kind == CALL_ENTER || kind == CALL_INLINED) {
        *map_entry(&build->entered, call->callee, 0) = 1;
        builder->code->functions.items[call->callee].flags |= FUNCTION_ENTERED;
    }
    profile_add_call(builder->profile, call);
}

void calls_add_from(struct builder *builder, uint32_t index, bool jumped, struct symbol_id callee,
                    enum call_kind kind, const struct call *call)
{
    struct call counted = *call;
    counted.callee = entered_function(builder, callee);
    const struct place *place = index != NONE ? &builder->places.items[index] : NULL;
    if (is_resumption(builder, callee) ||
        (kind != CALL_ENTER && counted_by_head(builder, place, callee, jumped)))
        return;
    counted.site = place != NULL ? site_of(builder, place, callee) : NONE;
    count_call(builder, build_of(builder, callee.build), kind, &counted);
}

void builder_add_call(struct builder *builder, struct code_address caller,
                      struct code_address callee, enum call_kind kind, const struct call *call)
{
    struct call counted = *call;
    counted.site = NONE;
    if (callee.build == NONE) {
        counted.callee = builder_entered_function(builder, callee);
        profile_add_call(builder->profile, &counted);
        return;
    }
    const struct symbol_id code = entered_code(builder, callee);
    counted.callee = entered_function(builder, code);
    if (is_resumption(builder, code))
        return;
    if (kind != CALL_INLINED) {
        bool jumped;
        const uint32_t place = find_caller(builder, caller, code, kind, &jumped);
        calls_add_from(builder, place, jumped, code, kind, call);
        return;
    }
    if (caller.build != NONE)
        counted.site = function_location(builder, builder_entered_function(builder, caller));
    count_call(builder, build_of(builder, code.build), kind, &counted);
}

static uint32_t timed_caller(struct builder *builder, struct code_address caller,
                             struct code_address callee, enum call_kind kind)
{
    if (callee.build == NONE || (caller.build == NONE && kind == CALL_INLINED))
        return NONE;
    if (kind == CALL_INLINED)
        return builder_entered_function(builder, caller);
    bool jumped;
    const struct symbol_id code = entered_code(builder, callee);
    const uint32_t place = find_caller(builder, caller, code, kind, &jumped);
    if (place == NONE)
        return NONE;
    const uint32_t owner = parallel_owner(builder, &builder->places.items[place], code);
    return owner != NONE ? owner : builder->places.items[place].function;
}

void builder_add_timing(struct builder *builder, struct code_address caller,
                        struct code_address callee, enum call_kind kind, struct timing *timing)
{
    timing->callee = builder_entered_function(builder, callee);
    timing->caller = timed_caller(builder, caller, callee, kind);
    profile_add_timing(builder->profile, timing);
}

/* A function built with both -pg and -finstrument-functions must count once. The second also sees
 * inlined copies, so the held -pg calls are added only for the functions that it did not count. */
void calls_release_held(struct builder *builder, uint32_t index)
{
    struct build *build = build_of(builder, index);
    if (build->held_calls == NULL)
        return;
    VECTOR_EACH (call, build->held_calls->calls)
        if (map_find(&build->entered, call->callee, 0) == NONE)
            profile_add_call(builder->profile, call);
    profile_free(build->held_calls);
    free(build->held_calls);
    build->held_calls = NULL;
}

static void add_static_call(struct builder *builder, uint32_t build, struct branch branch)
{
    struct binary *binary = binary_of(builder, build);
    const struct symbol_id callee = {build, symbol_table_find(&binary->table, branch.target)};
    if (branch.kind != BRANCH_CALL || branch.target == 0 || callee.symbol == NONE ||
        symbol_of(builder, callee)->address != branch.target ||
        (symbol_of(builder, callee)->flags & SYMBOL_PLT))
        return;
    const uint32_t index = place_before(builder, (struct code_address){build, branch.end});
    const struct place *caller = &builder->places.items[index];
    if (continues_call(builder, caller, callee))
        return;
    const struct owner nobody = {.process = NONE, .thread = NONE};
    const struct call call = {.site = caller->location,
                              .callee = function_of(builder, callee),
                              .owner = profile_owner(builder->profile, &nobody)};
    profile_add_call(builder->profile, &call);
}

void calls_add_static(struct builder *builder, uint32_t build)
{
    struct binary *binary = binary_of(builder, build);
    if (binary->code != NULL && !instruction_machine_known(binary->machine))
        warning("%s: -c finds calls only in x86 and aarch64 code", binary->code->path);
    for (uint32_t i = 0; i < binary->table.named_count; i++) {
        const struct symbol symbol = binary_scan(binary, i);
        for (uint32_t j = 0; j < symbol.branch_count; j++)
            add_static_call(builder, build, binary->table.branches.items[symbol.first_branch + j]);
    }
}
