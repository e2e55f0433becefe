/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Starts from the functions that a site's arcs name, and adds those that direct jumps lead to and
 * that count nothing. One that counts its calls and has no arc from the site never ran there. */
#include "builder/site_graph.h"

struct survey {
    struct site_graph *graph;
    struct builder *builder;
    const struct slots *slots;
};

uint32_t site_graph_find(const struct site_graph *graph, const struct builder *builder,
                         struct symbol_id code)
{
    return code.build == NONE
               ? NONE
               : map_find(&graph->visitor_index, code.build, code_origin(builder, code).hot);
}

static uint32_t add_visitor(const struct survey *survey, struct symbol_id code, bool seen)
{
    code.symbol = code_origin(survey->builder, code).hot;
    uint32_t *index = map_entry(&survey->graph->visitor_index, code.build, code.symbol);
    if (*index == NONE)
        *index = VECTOR_PUSH(survey->graph->visitors, {code, seen, .never_returns = true});
    return *index;
}

static uint32_t visitor_by_jump(const struct survey *survey, struct symbol_id code)
{
    struct builder *builder = survey->builder;
    const uint32_t known = site_graph_find(survey->graph, builder, code);
    if (known != NONE || is_patched_now(builder, code) ||
        calls_hook(binary_of(builder, code.build), code.symbol))
        return known;
    return add_visitor(survey, code, false);
}

/* Only a function that an arc names can be found this way, so no visitor is added. */
static uint32_t visitor_by_import(const struct survey *survey, uint32_t user, const char *name)
{
    const uint32_t slot = map_find(&survey->slots->by_name, user, (uintptr_t)name);
    if (slot != NONE)
        return site_graph_find(survey->graph, survey->builder, survey->slots->all.items[slot].code);
    const uint32_t build = build_exporting(survey->builder, name, user, user);
    if (build == NONE)
        return NONE;
    struct binary *binary = binary_of(survey->builder, build);
    uint32_t count;
    const uint64_t address = symbol_table_exports(&binary->table, name, &count)->address;
    return site_graph_find(survey->graph, survey->builder,
                           (struct symbol_id){build, binary_symbol_at(binary, address)});
}

static void add_transfer(const struct survey *survey, uint32_t from, struct symbol_id piece,
                         struct branch branch)
{
    struct transfer transfer = {from,          piece, branch.end - branch.length,
                                branch.import, NONE,  branch.target == 0 && branch.import == NULL};
    if (branch.target != 0) {
        const struct symbol_id target = {
            piece.build, binary_symbol_at(binary_of(survey->builder, piece.build), branch.target)};
        const struct symbol symbol = *symbol_of(survey->builder, target);
        if (from != NONE && site_graph_find(survey->graph, survey->builder, target) == from)
            return; /* between the pieces of one function */
        if (symbol.flags & SYMBOL_PLT)
            transfer.import = symbol.name;
        else if (symbol.address == branch.target)
            transfer.to = visitor_by_jump(survey, target);
    }
    if (transfer.import != NULL)
        transfer.to = visitor_by_import(survey, piece.build, transfer.import);
    VECTOR_PUSH(survey->graph->transfers, transfer);
}

static void add_jumps(const struct survey *survey, uint32_t index)
{
    struct site_graph *graph = survey->graph;
    struct symbol_id piece = graph->visitors.items[index].code;
    struct binary *binary = binary_of(survey->builder, piece.build);
    const uint32_t first = graph->transfers.count;
    for (; piece.symbol != NONE; piece.symbol = code_origin(survey->builder, piece).cold) {
        const struct symbol symbol = binary_scan(binary, piece.symbol);
        graph->visitors.items[index].never_returns &= (symbol.flags & SYMBOL_NO_RETURN) != 0;
        for (uint32_t i = 0; i < symbol.branch_count; i++) {
            const struct branch branch = binary->table.branches.items[symbol.first_branch + i];
            if (branch.kind == BRANCH_JUMP)
                add_transfer(survey, index, piece, branch);
        }
    }
    graph->visitors.items[index].first_transfer = first;
    graph->visitors.items[index].transfer_count = graph->transfers.count - first;
}

void site_graph_build(struct site_graph *graph, struct builder *builder, const struct slots *slots,
                      uint32_t place, const struct arrival *arrivals, uint32_t count)
{
    const struct survey survey = {graph, builder, slots};
    for (uint32_t i = 0; i < count; i++)
        if (arrivals[i].code.build != NONE && arrivals[i].arc.kind != CALL_INLINED)
            add_visitor(&survey, arrivals[i].code, true);
    const struct place *site = place != NONE ? &builder->places.items[place] : NULL;
    if (site == NULL || site->call == NONE)
        VECTOR_PUSH(graph->transfers, {NONE, {NONE, NONE}, .to = NONE, .by_pointer = true});
    else
        add_transfer(&survey, NONE, site->code,
                     binary_of(builder, site->code.build)->table.branches.items[site->call]);
    for (uint32_t i = 0; i < graph->visitors.count; i++)
        add_jumps(&survey, i);
}

void site_graph_free(struct site_graph *graph)
{
    VECTOR_FREE(graph->visitors);
    VECTOR_FREE(graph->transfers);
    map_free(&graph->visitor_index);
}
