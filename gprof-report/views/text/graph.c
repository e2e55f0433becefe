/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Gathers and numbers the entries of the call graph. */
#include "views/text/graph.h"

#include "model/components.h"
#include "support/columns.h"
#include "support/memory.h"

static void add_functions(struct graph *graph)
{
    for (uint32_t i = 0; i < graph->function_count; i++) {
        const struct function_total *total = &graph->summary->functions[i];
        struct entry *entry = &graph->entries[i];
        *entry = (struct entry){
            .self = total->self,
            .children = total->total - total->self,
            .calls =
                total->partial ? total->calls - total->calls_from_itself : listing_calls(total),
            .partial = total->partial,
            .recursive = total->counted ? total->calls_from_itself : 0,
            .cycle = total->cycle != 0 ? graph->function_count + total->cycle - 1 : NONE,
        };
        if (entry->cycle != NONE) {
            graph->entries[entry->cycle].self += entry->self;
            graph->entries[entry->cycle].children += entry->children;
            graph->entries[entry->cycle].cycle = NONE;
        }
    }
}

static void count_cycle_calls(struct graph *graph)
{
    VECTOR_EACH (arc, graph->summary->arcs) {
        const uint32_t cycle = graph->entries[arc->callee].cycle;
        if (cycle == NONE || arc->caller == arc->callee)
            continue;
        const bool inside = arc->caller != NONE && graph->entries[arc->caller].cycle == cycle;
        uint64_t *count = inside ? &graph->entries[cycle].recursive : &graph->entries[cycle].calls;
        *count = count_sum(*count, arc->calls);
    }
}

struct standing {
    double total;
    uint64_t calls;
    uint32_t kind; /* cycles, then plain names, then names that start with an underscore */
    uint32_t name_rank;
    uint32_t entry;
};

static int compare_standings(const void *left, const void *right)
{
    const struct standing *a = left;
    const struct standing *b = right;
    if (a->total != b->total)
        return COMPARE(b->total, a->total);
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    if (a->calls != b->calls)
        return COMPARE(b->calls, a->calls);
    return COMPARE(a->name_rank, b->name_rank);
}

static struct standing standing_of(const struct graph *graph, const struct listing *listing,
                                   uint32_t index)
{
    const struct entry *entry = &graph->entries[index];
    const double total = amount_rounded(entry->self + entry->children);
    if (index >= graph->function_count)
        return (struct standing){.total = total, .name_rank = index, .entry = index};
    const char *symbol = listing->profile->code->functions.items[index].symbol;
    const uint32_t kind = symbol[0] == '_' ? 2 : 1;
    return (struct standing){total, entry->calls, kind, listing->name_ranks[index], index};
}

static bool is_printable(const struct graph *graph, const struct listing *listing, uint32_t index)
{
    const struct entry *entry = &graph->entries[index];
    if (entry->self + entry->children > 0 || entry->calls != 0 || entry->recursive != 0)
        return true;
    if (index >= graph->function_count)
        return listing->options->unused;
    /* A filter can leave a function with no time, and calls whose number is unknown. */
    return listing->selection->shown_unused[index] ||
           (!listing->options->static_calls && group_size(&graph->parents, index) != 0 &&
            !graph->summary->functions[index].counted);
}

static void number_entries(struct graph *graph, const struct listing *listing)
{
    struct standing *standings = NEW_ARRAY(struct standing, graph->entry_count);
    for (uint32_t i = 0; i < graph->entry_count; i++)
        standings[i] = standing_of(graph, listing, i);
    qsort(standings, graph->entry_count, sizeof *standings, compare_standings);
    graph->order = NEW_ARRAY(uint32_t, graph->entry_count);
    for (uint32_t i = 0; i < graph->entry_count; i++) {
        graph->order[i] = standings[i].entry;
        struct entry *entry = &graph->entries[graph->order[i]];
        entry->index = i + 1;
        if (entry->chosen && is_printable(graph, listing, graph->order[i]))
            entry->chosen = entry->printed = graph->printable_count++ < listing->top;
    }
    free(standings);
}

/* Names settle a tie, since the order of functions differs between a recording and its archive. */
static bool outweighs(const struct listing *listing, const struct arc *arc, const struct arc *other)
{
    const int order = compare_amounts(arc->total, other->total);
    return order != 0 ? order > 0
                      : listing->name_ranks[arc->caller] < listing->name_ranks[other->caller];
}

/* Marks the arcs that scripts such as gprof2dot must not follow. They add up the time again, along
 * the callees' lines and by their counts. They loop forever on a recursion that is not declared a
 * cycle, so the arc that closes one is marked. They give all of an uncounted function's time to
 * each of its callers, so all its arcs but the heaviest are marked. */
static void find_repeats(struct graph *graph, const struct listing *listing)
{
    struct components components;
    components_find(&components, graph->summary, graph->function_count);
    struct intake {
        bool has_count;
        const struct arc *heaviest;
    } *intakes = NEW_ARRAY(struct intake, graph->function_count);
    const struct arc *arcs = graph->summary->arcs.items;
    VECTOR_EACH (arc, graph->summary->arcs) {
        if (arc->caller == NONE || arc->caller == arc->callee ||
            !graph->entries[arc->caller].printed)
            continue;
        if (components.finished[arc->caller] < components.finished[arc->callee]) {
            graph->repeats[arc - arcs] = true;
            continue;
        }
        struct intake *intake = &intakes[arc->callee];
        intake->has_count |= arc->counted && arc->calls != 0;
        if (intake->heaviest == NULL || outweighs(listing, arc, intake->heaviest))
            intake->heaviest = arc;
    }
    VECTOR_EACH (arc, graph->summary->arcs) {
        const struct intake *intake = &intakes[arc->callee];
        graph->repeats[arc - arcs] |=
            arc->caller != arc->callee && !intake->has_count && arc != intake->heaviest;
    }
    free(intakes);
    components_free(&components);
}

void graph_build(struct graph *graph, const struct listing *listing)
{
    const uint32_t count = listing->profile->code->functions.count;
    const struct portion *times = &listing->selection->graph;
    *graph = (struct graph){.function_count = count,
                            .entry_count = count,
                            .summary = times->summary,
                            .amount = times->summary->amount};
    if (listing->options->lines)
        lines_split_arcs(&graph->sites, listing->lines, times->profile, times->summary);
    for (uint32_t i = 0; i < count; i++) {
        if (count + graph->summary->functions[i].cycle > graph->entry_count)
            graph->entry_count = count + graph->summary->functions[i].cycle;
    }
    graph->entries = NEW_ARRAY(struct entry, graph->entry_count);
    add_functions(graph);
    count_cycle_calls(graph);

    GROUPS_BUILD(&graph->children, count, graph->summary->arcs, caller);
    if (listing->options->lines)
        GROUPS_BUILD(&graph->parents, count, graph->sites, callee);
    else
        GROUPS_BUILD(&graph->parents, count, graph->summary->arcs, callee);
    groups_build(&graph->members, graph->entry_count, graph->entries, count, sizeof(struct entry),
                 offsetof(struct entry, cycle));

    for (uint32_t i = 0; i < graph->entry_count; i++)
        graph->entries[i].chosen = i < count ? listing->selection->in_graph[i]
                                             : listing->selection->cycle_in_graph[i - count + 1];
    number_entries(graph, listing);
    graph->repeats = NEW_ARRAY(bool, graph->summary->arcs.count);
    if (!listing->profile->estimated)
        find_repeats(graph, listing);
}

void graph_free(struct graph *graph)
{
    VECTOR_FREE(graph->sites);
    free(graph->repeats);
    groups_free(&graph->parents);
    groups_free(&graph->children);
    groups_free(&graph->members);
    free(graph->entries);
    free(graph->order);
}

void graph_write_index(FILE *out, const struct entry *entry, bool follow)
{
    putc_unlocked(entry->chosen && follow ? '[' : '(', out);
    put_count(out, 0, entry->index);
    putc_unlocked(entry->chosen && follow ? ']' : ')', out);
}

void graph_write_suffix(FILE *out, const struct graph *graph, uint32_t function, bool follow)
{
    const uint32_t cycle = graph->entries[function].cycle;
    if (cycle != NONE) {
        fputs_unlocked(" <cycle ", out);
        put_count(out, 0, cycle - graph->function_count + 1);
        putc_unlocked('>', out);
    }
    putc_unlocked(' ', out);
    graph_write_index(out, &graph->entries[function], follow);
}
