/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Takes all the arcs of a recording at once, since where code was patched they explain each other:
 * one may repeat another's calls, or tell which function jumped to another's callee. */
#include <sys/param.h>

#include "builder/patched.h"
#include "support/memory.h"
#include "support/text.h"

static int compare_arrivals(const void *left_item, const void *right_item)
{
    const struct recorded_call *left = &((const struct arrival *)left_item)->arc;
    const struct recorded_call *right = &((const struct arrival *)right_item)->arc;
    const uint64_t keys[][2] = {
        {left->caller.build, right->caller.build},
        {left->caller.address, right->caller.address},
        {PAIR(left->kind, left->callee.build), PAIR(right->kind, right->callee.build)},
        {left->callee.address, right->callee.address},
        {left->ledger, right->ledger},
    };
    for (size_t i = 0; i < LENGTH_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return COMPARE(keys[i][0], keys[i][1]);
    return 0;
}

/* Sorts them by return address, and sums the equal ones. Returns how many are left. */
static uint32_t sort_and_sum(struct arrival *arrivals, uint32_t count)
{
    qsort(arrivals, count, sizeof *arrivals, compare_arrivals);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kept == 0 || compare_arrivals(&arrivals[kept - 1], &arrivals[i]) != 0) {
            arrivals[kept++] = arrivals[i];
            continue;
        }
        struct call *sum = &arrivals[kept - 1].arc.call;
        const struct call *call = &arrivals[i].arc.call;
        if (call->count > 0)
            sum->order = sum->count > 0 ? MIN(sum->order, call->order) : call->order;
        sum->count = count_sum(sum->count, call->count);
    }
    return kept;
}

static void look_up_function(struct builder *builder, struct slots *slots, struct arrival *arrival)
{
    struct code_address *callee = &arrival->arc.callee;
    /* A patched entry is recorded as its address plus one, which may be past a short function. */
    const bool patched =
        arrival->arc.kind == CALL_MCOUNT && build_of(builder, callee->build)->patched;
    if (patched && callee->address > 0)
        callee->address--;
    arrival->code = entered_code(builder, *callee);
    if (patched && is_resolver(symbol_of(builder, arrival->code)))
        arrival->arc.call.count = 0;
    uint32_t *known = map_entry(&slots->self_counted, arrival->code.build, arrival->code.symbol);
    if (*known == NONE)
        counting_adopt_parts(builder, arrival->code);
    *known = 1;
}

static void look_up(struct builder *builder, struct slots *slots, struct arrival *arrivals,
                    const struct recorded_calls *calls)
{
    const struct arrival *end = arrivals + calls->arcs.count;
    for (struct arrival *arrival = arrivals; arrival < end; arrival++)
        if (arrival->arc.kind != CALL_LIBRARY && arrival->arc.callee.build != NONE)
            look_up_function(builder, slots, arrival);
    VECTOR_EACH (binding, calls->bindings)
        slots_bind(builder, slots, binding);
    for (struct arrival *arrival = arrivals; arrival < end; arrival++) {
        if (arrival->arc.kind == CALL_LIBRARY && arrival->arc.callee.build != NONE) {
            arrival->slot = slots_find(builder, slots, arrival->arc.callee);
            arrival->code = slots->all.items[arrival->slot].code;
        }
    }
}

static void name_as_called(struct builder *builder, const struct slots *slots)
{
    VECTOR_EACH (slot, slots->all) {
        const uint32_t function =
            slot->code.build != NONE ? symbol_use(builder, slot->code)->function : NONE;
        /* Nobody writes the names by which glibc calls itself, such as __exp_finite. */
        if (function != NONE && slot->name != NULL &&
            !(slot->code.build == slot->at.build && text_starts_with(slot->name, "__")))
            called_names_add(builder, function, slot->name);
    }
}

static void add_patched_calls(struct builder *builder, const struct recorded_calls *calls)
{
    struct slots slots = {.in_step = calls->in_step};
    struct arrival *arrivals = NEW_ARRAY(struct arrival, calls->arcs.count);
    for (uint32_t i = 0; i < calls->arcs.count; i++)
        arrivals[i] = (struct arrival){calls->arcs.items[i], {NONE, NONE}, NONE};
    look_up(builder, &slots, arrivals, calls);
    const uint32_t count = sort_and_sum(arrivals, calls->arcs.count);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        const struct code_address site = arrivals[first].arc.caller;
        while (end < count && arrivals[end].arc.caller.build == site.build &&
               arrivals[end].arc.caller.address == site.address)
            end++;
        site_add_calls(builder, &slots, arrivals + first, end - first);
    }
    name_as_called(builder, &slots);
    slots_free(&slots);
    free(arrivals);
}

void builder_add_calls(struct builder *builder, const struct recorded_calls *calls)
{
    VECTOR_EACH (arc, calls->arcs) {
        if (arc->kind == CALL_LIBRARY ||
            (arc->callee.build != NONE && build_of(builder, arc->callee.build)->patched)) {
            add_patched_calls(builder, calls);
            return;
        }
    }
    VECTOR_EACH (arc, calls->arcs)
        if (arc->call.count > 0)
            builder_add_call(builder, arc->caller, arc->callee, arc->kind, &arc->call);
}
