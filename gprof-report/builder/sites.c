/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds who really made the calls that were counted at one return address. A tail call keeps its
 * caller's return address, so the arcs of a site name every counted function that ran there, and
 * how often. That settles much that the code alone cannot, such as a callback's jump to free.
 * Calls that could have come in more than one way stay with the site. */
#include <sys/param.h>

#include "builder/site_graph.h"
#include "support/memory.h"

enum { THE_CALL = 0 };     /* the transfer */
#define SEVERAL (NONE - 1) /* in place of a transfer */

/* The transfers by which one function, or the call, may have led to a callee. */
struct way {
    uint32_t transfer; /* the first of them */
    uint32_t transfer_count;
    uint64_t runs; /* how often its function ran here; UINT64_MAX if unknown */
};

struct site {
    struct builder *builder;
    struct slots *slots;
    uint32_t place; /* of the call, or NONE */
    struct site_graph graph;
    bool used_pointer; /* some function ran that no direct transfer leads to */
    struct map runs;   /* indexes of `sums`, by visitor and ledger */
    VECTOR(uint64_t) sums;
    uint32_t *entered_by;             /* for each visitor: its only transfer, SEVERAL or NONE */
    VECTOR(uint32_t) pointer_jumpers; /* the visitors that may leave through a pointer */
    VECTOR(struct way) ways;          /* to the arrival in hand */
};

static const struct transfer *transfer_of(const struct site *site, uint32_t index)
{
    return &site->graph.transfers.items[index];
}

static uint32_t visitor_of(const struct site *site, const struct arrival *arrival)
{
    return site_graph_find(&site->graph, site->builder, arrival->code);
}

static bool is_repeat(const struct slots *slots, const struct arrival *arrival)
{
    return arrival->slot != NONE && slots->all.items[arrival->slot].repeats;
}

/* Whether the arc holds the calls of a function that may have been jumped to. */
static bool is_placeable(const struct slots *slots, const struct arrival *arrival)
{
    return arrival->slot != NONE ? !is_repeat(slots, arrival)
                                 : arrival->arc.kind == CALL_MCOUNT && arrival->code.build != NONE;
}

static void add_way(struct site *site, uint32_t transfer, uint32_t ledger)
{
    const uint32_t from = transfer_of(site, transfer)->from;
    VECTOR_EACH (way, site->ways) {
        if (transfer_of(site, way->transfer)->from == from) {
            way->transfer_count++;
            return;
        }
    }
    const uint32_t sum = map_find(&site->runs, from, ledger);
    const bool known = from != NONE && site->graph.visitors.items[from].seen;
    VECTOR_PUSH(site->ways, {transfer, 1,
                             sum != NONE ? site->sums.items[sum]
                             : known     ? 0
                                         : UINT64_MAX});
}

static uint64_t runs_of_ways(const struct site *site)
{
    uint64_t runs = 0;
    VECTOR_EACH (way, site->ways)
        runs = count_sum(runs, way->runs);
    return runs;
}

/* A pointer to a library function leads past the slot, unless the executable made its PLT entry
 * that function's address. The OpenMP runtime's pointers lead only to the bodies of regions. */
static bool pointer_may_lead_to(const struct site *site, const struct arrival *arrival)
{
    if (arrival->slot == NONE)
        return site->place == NONE ||
               !is_openmp_runtime(site->builder, site->builder->places.items[site->place].function);
    const struct code_address at = site->slots->all.items[arrival->slot].at;
    return imports_has_address(&binary_of(site->builder, at.build)->imports, at.address);
}

static void find_ways(struct site *site, const struct arrival *arrival)
{
    const struct slot *slot = arrival->slot != NONE ? &site->slots->all.items[arrival->slot] : NULL;
    const uint32_t visitor = visitor_of(site, arrival);
    site->ways.count = 0;
    for (uint32_t i = 0; i < site->graph.transfers.count; i++) {
        const struct transfer *transfer = transfer_of(site, i);
        if (slot != NULL && slot->name != NULL
                ? transfer->import == slot->name && transfer->piece.build == slot->at.build
                : transfer->to == visitor && visitor != NONE)
            add_way(site, i, arrival->arc.ledger);
    }
    /* With more calls than runs, a pointer has led to some uncounted function that jumped too. */
    const bool unexplained = site->ways.count == 0 ||
                             (site->slots->in_step && runs_of_ways(site) < arrival->arc.call.count);
    if (!unexplained && !pointer_may_lead_to(site, arrival))
        return;
    /* A call by pointer keeps whatever is in doubt, so jumps by pointer would change nothing. */
    if (transfer_of(site, THE_CALL)->by_pointer) {
        add_way(site, THE_CALL, arrival->arc.ledger);
        return;
    }
    /* Most jumps by pointer are those of a switch. They are suspected only if something is left
     * to explain. */
    for (uint32_t i = 0; (site->used_pointer || unexplained) && i < site->graph.transfers.count;
         i++)
        if (transfer_of(site, i)->by_pointer && transfer_of(site, i)->from != visitor)
            add_way(site, i, arrival->arc.ledger);
}

/* Whether the way's function has no other way out, so that each of its runs ended there. */
static bool is_certain(const struct site *site, const struct way *way)
{
    const struct transfer *transfer = transfer_of(site, way->transfer);
    if (transfer->from == NONE || way->runs == UINT64_MAX)
        return false;
    const struct visitor *visitor = &site->graph.visitors.items[transfer->from];
    for (uint32_t i = 0; i < visitor->transfer_count; i++)
        if (transfer_of(site, visitor->first_transfer + i)->by_pointer)
            return false;
    return visitor->never_returns && visitor->transfer_count == way->transfer_count;
}

/* Where a function has several jumps to the callee, its start stands for them all. */
static uint32_t place_of_way(struct site *site, const struct way *way)
{
    const struct transfer *transfer = transfer_of(site, way->transfer);
    if (transfer->from == NONE)
        return site->place;
    if (way->transfer_count == 1)
        return place_in(site->builder, transfer->piece, transfer->address);
    const struct symbol_id code = site->graph.visitors.items[transfer->from].code;
    return place_in(site->builder, code, symbol_of(site->builder, code)->address);
}

static void add_arrival(struct builder *builder, struct slots *slots, const struct arrival *arrival,
                        uint32_t place, bool jumped, const struct call *call)
{
    if (arrival->slot != NONE)
        slot_add_call(builder, &slots->all.items[arrival->slot], place, call);
    else
        calls_add_from(builder, place, jumped, arrival->code, arrival->arc.kind, call);
}

static void note_entry(struct site *site, uint32_t visitor, uint32_t transfer)
{
    if (visitor == NONE)
        return;
    uint32_t *known = &site->entered_by[visitor];
    *known = *known == NONE || *known == transfer ? transfer : SEVERAL;
}

/* How many of the calls that stay with the site may be another function's jumps. Each run of a
 * function ends in one jump at most, so their runs are a bound. */
static uint64_t count_untraced(const struct site *site, const struct arrival *arrival,
                               const struct way *way, uint64_t count)
{
    if (way != NULL && way->transfer != THE_CALL)
        return 0;
    bool by_call = false;
    uint64_t runs = 0;
    VECTOR_EACH (other, site->ways) {
        by_call |= other->transfer == THE_CALL;
        if (way == NULL && other->transfer != THE_CALL)
            runs = count_sum(runs, other->runs);
    }
    if (!by_call)
        return count;
    if (!transfer_of(site, THE_CALL)->by_pointer || !pointer_may_lead_to(site, arrival))
        return MIN(runs, count);
    /* find_ways leaves the jumps by pointer out, where the call is by pointer too. */
    const uint32_t callee = visitor_of(site, arrival);
    VECTOR_EACH (jumper, site->pointer_jumpers) {
        const uint32_t sum = map_find(&site->runs, *jumper, arrival->arc.ledger);
        if (*jumper != callee && sum != NONE)
            runs = count_sum(runs, site->sums.items[sum]);
    }
    return MIN(runs, count);
}

/* A way of NULL is the site, for calls that cannot be placed. */
static void add_share(struct site *site, const struct arrival *arrival, const struct way *way,
                      uint64_t count)
{
    if (count == 0)
        return;
    struct call call = arrival->arc.call;
    call.count = count;
    call.untraced = count_untraced(site, arrival, way, count);
    const bool jumped = way != NULL && way->transfer != THE_CALL;
    add_arrival(site->builder, site->slots, arrival, jumped ? place_of_way(site, way) : site->place,
                jumped, &call);
    note_entry(site, visitor_of(site, arrival), way != NULL ? way->transfer : SEVERAL);
}

/* The graph follows no jumps between modules that count nothing, as tail_chain_find does. */
static bool add_by_code_alone(struct site *site, const struct arrival *arrival)
{
    VECTOR_EACH (way, site->ways)
        if (!transfer_of(site, way->transfer)->by_pointer)
            return false;
    bool jumped;
    const uint32_t place = calls_follow_jumps(site->builder, site->place, arrival->code, &jumped);
    if (jumped)
        add_arrival(site->builder, site->slots, arrival, place, true, &arrival->arc.call);
    return jumped;
}

static void place_arrival(struct site *site, const struct arrival *arrival)
{
    find_ways(site, arrival);
    if (arrival->slot == NONE && add_by_code_alone(site, arrival))
        return;
    /* Each run of a function ends in one jump at most. So if the runs add up to the calls, all of
     * them ended in this one. */
    uint64_t left = arrival->arc.call.count;
    const bool all_taken = runs_of_ways(site) == left;
    const struct way *open = NULL;
    uint32_t open_count = 0;
    VECTOR_EACH (way, site->ways) {
        if (site->ways.count > 1 && (all_taken || is_certain(site, way))) {
            const uint64_t share = MIN(way->runs, left);
            add_share(site, arrival, way, share);
            left -= share;
        } else if (site->ways.count == 1 || way->runs > 0) {
            open = way;
            open_count++;
        }
    }
    add_share(site, arrival, open_count == 1 ? open : NULL, left);
}

static void count_runs(struct site *site, const struct arrival *arrival)
{
    const uint32_t visitor = visitor_of(site, arrival);
    if (visitor == NONE)
        return;
    uint32_t *index = map_entry(&site->runs, visitor, arrival->arc.ledger);
    if (*index == NONE)
        *index = VECTOR_PUSH(site->sums, 0);
    site->sums.items[*index] = count_sum(site->sums.items[*index], arrival->arc.call.count);
}

/* Finds the way into each visitor that has no arcs to tell it, and sets used_pointer. */
static void trace_transfers(struct site *site)
{
    const uint32_t count = site->graph.visitors.count;
    site->entered_by = new_indexes(count);
    uint32_t last_jumper = NONE;
    for (uint32_t i = 0; i < site->graph.transfers.count; i++) {
        const struct transfer *transfer = transfer_of(site, i);
        note_entry(site, transfer->to, i);
        if (transfer->by_pointer && transfer->from != last_jumper)
            VECTOR_PUSH(site->pointer_jumpers, last_jumper = transfer->from);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (site->graph.visitors.items[i].seen) {
            site->used_pointer |= site->entered_by[i] == NONE;
            site->entered_by[i] = NONE;
        }
    }
}

/* Has the stacks that pass through the site show the same callers as its arcs do. */
static void share_jump(struct site *site, uint32_t visitor)
{
    const uint32_t index = site->entered_by[visitor];
    if (index == THE_CALL || index >= SEVERAL)
        return;
    struct builder *builder = site->builder;
    const struct symbol_id code = site->graph.visitors.items[visitor].code;
    const struct transfer *jump = transfer_of(site, index);
    *map_entry(&builder->proven_index, site->place, PAIR(code.build, code.symbol)) =
        VECTOR_PUSH(builder->proven_jumps, {jump->piece, jump->address, NONE});
}

static void place_arrivals(struct site *site, const struct arrival *arrivals, uint32_t count)
{
    site_graph_build(&site->graph, site->builder, site->slots, site->place, arrivals, count);
    trace_transfers(site);
    for (uint32_t i = 0; i < count; i++)
        if (is_placeable(site->slots, &arrivals[i]))
            count_runs(site, &arrivals[i]);
    for (uint32_t i = 0; i < count; i++)
        if (is_placeable(site->slots, &arrivals[i]) && arrivals[i].arc.call.count > 0)
            place_arrival(site, &arrivals[i]);
    for (uint32_t i = 0; site->place != NONE && i < site->graph.visitors.count; i++)
        share_jump(site, i);
    site_graph_free(&site->graph);
    map_free(&site->runs);
    VECTOR_FREE(site->sums);
    VECTOR_FREE(site->pointer_jumpers);
    VECTOR_FREE(site->ways);
    free(site->entered_by);
}

void site_add_calls(struct builder *builder, struct slots *slots, const struct arrival *arrivals,
                    uint32_t count)
{
    bool patched = false;
    for (const struct arrival *arrival = arrivals; arrival < arrivals + count; arrival++)
        patched |= is_placeable(slots, arrival) &&
                   (arrival->slot != NONE || build_of(builder, arrival->code.build)->patched);
    if (patched) {
        struct site site = {builder, slots, .place = calls_site(builder, arrivals->arc.caller)};
        place_arrivals(&site, arrivals, count);
    }
    for (const struct arrival *arrival = arrivals; arrival < arrivals + count; arrival++) {
        const struct recorded_call *arc = &arrival->arc;
        if (arc->call.count > 0 && !is_repeat(slots, arrival) &&
            !(patched && is_placeable(slots, arrival)))
            builder_add_call(builder, arc->caller, arc->callee, arc->kind, &arc->call);
    }
}
