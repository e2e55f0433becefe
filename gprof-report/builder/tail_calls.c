/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds the functions that left the stack by a jump. Where a call names another function than the
 * one entered, it follows direct jumps from the one named, and answers only if one way leads there.
 */
#include "builder/state.h"

enum { VISITS_MAX = 1024 };

struct visit {
    struct symbol_id code;
    uint32_t from;    /* the visit that jumps here; NONE where the search began */
    uint32_t piece;   /* the symbol that holds that jump, which may be a cold piece */
    uint64_t address; /* of the jump; or the function's start, if it has several to here */
    bool ambiguous;   /* another function jumps here too */
};

struct search_state {
    struct builder *builder;
    struct symbol_id entered;
    VECTOR(struct visit) visits;
    struct map visited;
    struct visit step; /* the jump being followed */
};

static void reach(struct search_state *search, struct symbol_id code)
{
    code.symbol = code_origin(search->builder, code).hot;
    uint32_t *index = map_entry(&search->visited, code.build, code.symbol);
    if (*index == NONE) {
        search->step.code = code;
        *index = VECTOR_PUSH(search->visits, search->step);
        return;
    }
    struct visit *visit = &search->visits.items[*index];
    const uint32_t from = search->step.from;
    if (from == NONE || from == *index)
        return;
    if (visit->from != from) {
        visit->ambiguous = true;
    } else if (visit->address != search->step.address) {
        visit->piece = search->visits.items[from].code.symbol;
        visit->address = symbol_of(search->builder, search->visits.items[from].code)->address;
    }
}

/* The symbol of an IFUNC is its resolver, and a call reaches whichever function that picked. So
 * each of the resolver's choices is visited. */
static void reach_definition(struct search_state *search, uint32_t build, uint64_t address)
{
    struct binary *binary = binary_of(search->builder, build);
    const struct symbol_id code = {build, binary_symbol_starting(binary, address)};
    if (code.symbol == NONE)
        return;
    if (!(symbol_of(search->builder, code)->flags & SYMBOL_IFUNC)) {
        reach(search, code);
        return;
    }
    const struct symbol resolver = binary_scan(binary, code.symbol);
    for (uint32_t i = 0; i < resolver.branch_count; i++) {
        const struct branch branch = binary->table.branches.items[resolver.first_branch + i];
        const struct symbol_id choice = {build, branch.kind == BRANCH_CHOICE
                                                    ? binary_symbol_starting(binary, branch.target)
                                                    : NONE};
        if (choice.symbol != NONE)
            reach(search, choice);
    }
}

static void reach_import(struct search_state *search, uint32_t user, const char *name)
{
    const uint32_t build = build_exporting(search->builder, name, search->entered.build, user);
    if (build == NONE)
        return;
    uint32_t count;
    const struct export *versions =
        symbol_table_exports(&binary_of(search->builder, build)->table, name, &count);
    for (uint32_t i = 0; i < count; i++)
        reach_definition(search, build, versions[i].address);
}

/* Visits the target of a branch. A PLT stub is passed through to the function that it imports,
 * unless the sample fell in the stub itself. */
static void follow(struct search_state *search, uint32_t build, struct branch branch)
{
    struct binary *binary = binary_of(search->builder, build);
    const struct symbol_id target = {
        build, branch.target != 0 ? binary_symbol_starting(binary, branch.target) : NONE};
    if (branch.import != NULL)
        reach_import(search, build, branch.import);
    else if (target.symbol == NONE)
        return;
    else if ((symbol_of(search->builder, target)->flags & SYMBOL_PLT) &&
             !same_code(target, search->entered))
        reach_import(search, build, symbol_of(search->builder, target)->name);
    else
        reach(search, target);
}

static void follow_jumps(struct search_state *search, uint32_t visit)
{
    struct symbol_id piece = search->visits.items[visit].code;
    struct binary *binary = binary_of(search->builder, piece.build);
    for (; piece.symbol != NONE; piece.symbol = code_origin(search->builder, piece).cold) {
        const struct symbol symbol = binary_scan(binary, piece.symbol);
        for (uint32_t i = 0; i < symbol.branch_count; i++) {
            const struct branch branch = binary->table.branches.items[symbol.first_branch + i];
            search->step = (struct visit){
                .from = visit, .piece = piece.symbol, .address = branch.end - branch.length};
            if (branch.kind == BRANCH_JUMP)
                follow(search, piece.build, branch);
        }
    }
}

static struct search_state start_search(struct builder *builder, struct symbol_id entered)
{
    entered.symbol = code_origin(builder, entered).hot;
    return (struct search_state){.builder = builder, .entered = entered, .step = {.from = NONE}};
}

static uint32_t entered_visit(const struct search_state *search)
{
    return map_find(&search->visited, search->entered.build, search->entered.symbol);
}

/* The number of jumps on the only way to the function entered; else 0. */
static uint32_t explore(struct search_state *search)
{
    if (entered_visit(search) != NONE)
        return 0;
    for (uint32_t i = 0; i < search->visits.count; i++) {
        if (i == VISITS_MAX)
            return 0;
        follow_jumps(search, i);
    }
    uint32_t length = 0;
    for (uint32_t i = entered_visit(search);
         i < search->visits.count && search->visits.items[i].from != NONE;
         i = search->visits.items[i].from, length++)
        if (search->visits.items[i].ambiguous)
            return 0;
    return length;
}

static struct tail_chain finish_search(struct search_state *search)
{
    struct builder *builder = search->builder;
    const struct tail_chain chain = {builder->chain_places.count, explore(search)};
    for (uint32_t i = 0; i < chain.count; i++)
        VECTOR_PUSH(builder->chain_places, NONE);
    uint32_t index = entered_visit(search);
    for (uint32_t i = chain.count; i-- > 0;) {
        const struct visit *visit = &search->visits.items[index];
        index = visit->from;
        const struct symbol_id piece = {search->visits.items[index].code.build, visit->piece};
        builder->chain_places.items[chain.first + i] = place_in(builder, piece, visit->address);
    }
    VECTOR_FREE(search->visits);
    map_free(&search->visited);
    return chain;
}

static struct search_state search_from_call(struct builder *builder, const struct place *caller,
                                            struct symbol_id entered)
{
    struct search_state search = start_search(builder, entered);
    const struct binary *binary = binary_of(builder, caller->code.build);
    if (caller->begins_body)
        reach(&search, caller->code);
    else
        follow(&search, caller->code.build, binary->table.branches.items[caller->call]);
    /* The OpenMP runtime calls through a pointer, but only ever to the body of a region. */
    if (search.visits.count == 0 && is_openmp_runtime(builder, caller->function)) {
        uint32_t count;
        const uint32_t *bodies = parallel_bodies(builder, entered.build, &count);
        for (uint32_t i = 0; i < count; i++)
            reach(&search, (struct symbol_id){entered.build, bodies[i]});
    }
    return search;
}

/* The only function by which the jumps enter the module of the function entered; else NONE. */
static uint32_t find_gateway(struct search_state *search)
{
    explore(search);
    uint32_t gateway = NONE, count = 0;
    VECTOR_EACH (visit, search->visits) {
        if (visit->code.build == search->entered.build &&
            (visit->from == NONE ||
             search->visits.items[visit->from].code.build != search->entered.build)) {
            gateway = visit->code.symbol;
            count++;
        }
    }
    const bool found = count == 1 && entered_visit(search) != NONE;
    VECTOR_FREE(search->visits);
    map_free(&search->visited);
    return found ? gateway : NONE;
}

/* The OpenMP runtime has several ways to its inner functions. What matters there is which of its
 * functions the program called, so the chain ends with that one. */
static struct tail_chain find_chain(struct builder *builder, const struct place *caller,
                                    struct symbol_id entered)
{
    struct search_state search = search_from_call(builder, caller, entered);
    if (caller->code.build == entered.build ||
        !is_openmp_runtime(builder, function_of(builder, entered)))
        return finish_search(&search);
    const struct symbol_id gateway = {entered.build, find_gateway(&search)};
    if (gateway.symbol == NONE)
        return (struct tail_chain){0};
    search = search_from_call(builder, caller, gateway);
    struct tail_chain chain = finish_search(&search);
    if (!same_code(gateway, entered)) {
        const uint32_t place = openmp_place_of_jump(builder, gateway);
        VECTOR_PUSH(builder->chain_places, place);
        chain.count++;
    }
    return chain;
}

static struct proven_jump *proven_jump_to(const struct builder *builder, uint32_t caller,
                                          struct symbol_id code)
{
    if (builder->proven_jumps.count == 0)
        return NULL;
    const uint32_t index =
        map_find(&builder->proven_index, caller, PAIR(code.build, code_origin(builder, code).hot));
    return index != NONE ? &builder->proven_jumps.items[index] : NULL;
}

static struct tail_chain proven_chain(struct builder *builder, uint32_t caller,
                                      const struct proven_jump *last)
{
    struct tail_chain chain = {builder->chain_places.count, 0};
    const struct proven_jump *jump = last;
    for (; jump != NULL; jump = proven_jump_to(builder, caller, jump->piece))
        if (++chain.count == VISITS_MAX) /* a circle, whose way in was not counted */
            return (struct tail_chain){0};
    for (uint32_t i = 0; i < chain.count; i++)
        VECTOR_PUSH(builder->chain_places, NONE);
    jump = last;
    for (uint32_t i = chain.count; i-- > 0; jump = proven_jump_to(builder, caller, jump->piece))
        builder->chain_places.items[chain.first + i] =
            place_in(builder, jump->piece, jump->address);
    return chain;
}

struct tail_chain tail_chain_find(struct builder *builder, uint32_t caller_index,
                                  struct symbol_id entered)
{
    const struct place caller = builder->places.items[caller_index];
    if (entered.build == NONE ||
        (!caller.begins_body && (caller.call == NONE || calls_directly(builder, &caller, entered))))
        return (struct tail_chain){0};
    struct proven_jump *proven = proven_jump_to(builder, caller_index, entered);
    if (proven != NULL) {
        if (proven->chain == NONE)
            proven->chain =
                VECTOR_PUSH(builder->chains, proven_chain(builder, caller_index, proven));
        return builder->chains.items[proven->chain];
    }
    uint32_t *chain =
        index_map_entry(&builder->chain_index, caller_index, PAIR(entered.build, entered.symbol));
    if (*chain == NONE)
        *chain = VECTOR_PUSH(builder->chains, find_chain(builder, &caller, entered));
    return builder->chains.items[*chain];
}
