/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tarjan's algorithm, without recursion: a call chain can be longer than our stack. */
#include "model/components.h"

#include "support/memory.h"

struct visit {
    uint32_t number;   /* in order of arrival, from 1 */
    uint32_t earliest; /* the lowest number that it reaches among unplaced functions */
    uint32_t next_arc;
    uint32_t came_from;
};

struct search {
    struct components *components;
    const struct summary *summary;
    struct visit *visits;
    uint32_t arrivals, departures;
    uint32_t *unplaced;
    uint32_t unplaced_count;
    bool for_estimate;
};

static void arrive(struct search *search, uint32_t function, uint32_t came_from)
{
    search->arrivals++;
    search->visits[function] = (struct visit){
        .number = search->arrivals,
        .earliest = search->arrivals,
        .next_arc = search->components->leaving.starts[function],
        .came_from = came_from,
    };
    search->components->of[function] = NONE;
    search->unplaced[search->unplaced_count++] = function;
}

static void reach(struct visit *visit, uint32_t number)
{
    if (number < visit->earliest)
        visit->earliest = number;
}

static uint32_t leave(struct search *search, uint32_t function)
{
    const struct visit *visit = &search->visits[function];
    struct components *components = search->components;
    components->finished[function] = search->departures++;
    if (visit->earliest != visit->number) {
        reach(&search->visits[visit->came_from], visit->earliest);
        return visit->came_from;
    }
    while (components->of[function] == NONE)
        components->of[search->unplaced[--search->unplaced_count]] = components->count;
    components->count++;
    return visit->came_from;
}

/* Takes one step from `function`, and returns where the walk then stands. */
static uint32_t step(struct search *search, uint32_t function)
{
    const struct groups *leaving = &search->components->leaving;
    struct visit *visit = &search->visits[function];
    if (visit->next_arc == leaving->starts[function + 1])
        return leave(search, function);
    const uint32_t callee = search->summary->arcs.items[leaving->items[visit->next_arc++]].callee;
    if (search->for_estimate && search->summary->functions[callee].misses_callers)
        return function;
    if (search->visits[callee].number == 0) {
        arrive(search, callee, function);
        return callee;
    }
    if (search->components->of[callee] == NONE)
        reach(visit, search->visits[callee].number);
    return function;
}

static void walk_from(struct search *search, uint32_t root)
{
    if (search->visits[root].number != 0)
        return;
    arrive(search, root, NONE);
    for (uint32_t at = root; at != NONE;)
        at = step(search, at);
}

/* The outermost functions go first, so that a loop is entered where the program entered it. */
static void walk_all(struct search *search, uint32_t function_count)
{
    bool *called = NEW_ARRAY(bool, function_count);
    VECTOR_EACH (arc, search->summary->arcs)
        called[arc->callee] |= arc->caller != NONE && arc->caller != arc->callee;
    for (uint32_t root = 0; root < function_count; root++) {
        if (!called[root])
            walk_from(search, root);
    }
    for (uint32_t root = 0; root < function_count; root++)
        walk_from(search, root);
    free(called);
}

static void find(struct components *components, const struct summary *summary,
                 uint32_t function_count, bool for_estimate)
{
    *components = (struct components){.of = NEW_ARRAY(uint32_t, function_count),
                                      .finished = NEW_ARRAY(uint32_t, function_count)};
    GROUPS_BUILD(&components->leaving, function_count, summary->arcs, caller);
    struct search search = {
        .components = components,
        .summary = summary,
        .for_estimate = for_estimate,
        .visits = NEW_ARRAY(struct visit, function_count),
        .unplaced = NEW_ARRAY(uint32_t, function_count),
    };
    walk_all(&search, function_count);
    free(search.visits);
    free(search.unplaced);
    groups_build(&components->members, components->count, components->of, function_count,
                 sizeof(uint32_t), 0);
}

void components_find(struct components *components, const struct summary *summary,
                     uint32_t function_count)
{
    find(components, summary, function_count, false);
}

void components_find_for_estimate(struct components *components, const struct summary *summary,
                                  uint32_t function_count)
{
    find(components, summary, function_count, true);
}

void components_free(struct components *components)
{
    free(components->of);
    free(components->finished);
    groups_free(&components->members);
    groups_free(&components->leaving);
}

/* In an interpreter, nearly every function lies on some cycle of the graph. */
static bool is_called_once(const struct function_total *total)
{
    return total->counted && total->calls == 1;
}

bool *components_find_recursive(const struct summary *summary, uint32_t function_count)
{
    struct components components;
    components_find(&components, summary, function_count);
    bool *recursive = NEW_ARRAY(bool, function_count);
    VECTOR_EACH (arc, summary->arcs)
        if (arc->caller != NONE && components.of[arc->caller] == components.of[arc->callee] &&
            (arc->calls > 0 || arc->total > 0))
            recursive[arc->callee] = !is_called_once(&summary->functions[arc->callee]);
    components_free(&components);
    return recursive;
}
