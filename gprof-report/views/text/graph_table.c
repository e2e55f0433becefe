/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Prints the call graph in GNU gprof's columns, or with -T in BSD's. */
#include <inttypes.h>

#include "support/columns.h"
#include "support/memory.h"
#include "views/amount.h"
#include "views/text/sections.h"

/* The line of a parent, a child or a cycle's member. */
struct relative {
    enum { RELATIVE_ITSELF, RELATIVE_IN_CYCLE, RELATIVE_OTHER } kind;
    double weight;
    uint64_t calls;
    uint32_t name_rank;
    uint32_t row, function;
    const struct arc *arc;
    bool repeats;
};

struct printer {
    const struct listing *listing;
    const struct graph *graph;
    FILE *out;
    int children_width;
    VECTOR(struct relative) relatives;
    VECTOR(const struct arc *) upcoming_arcs;
};

enum { TIME_WIDTH = 7, COUNT_WIDTH = 7, INDEX_WIDTH = 6, RELATIVE_INDENT = 13, NAME_INDENT = 4 };
enum { PREFETCH_BATCH = 64 }; /* entries */

static int compare_heaviest_first(const void *left, const void *right)
{
    const struct relative *a = left;
    const struct relative *b = right;
    if (a->kind != b->kind)
        return COMPARE(b->kind, a->kind);
    if (a->weight != b->weight)
        return COMPARE(b->weight, a->weight);
    if (a->calls != b->calls)
        return COMPARE(b->calls, a->calls);
    return COMPARE(PAIR(a->name_rank, a->row), PAIR(b->name_rank, b->row));
}

static struct relative *add_relative(struct printer *printer, const struct arc *arc,
                                     uint32_t caller, uint32_t row)
{
    const struct entry *entries = printer->graph->entries;
    const uint32_t function = row < printer->graph->function_count ? row : caller;
    struct relative relative = {.kind = RELATIVE_OTHER,
                                .weight = amount_rounded(arc->total),
                                .calls = arc->calls,
                                .name_rank = printer->listing->name_ranks[function],
                                .row = row,
                                .function = function,
                                .arc = arc};
    if (caller == arc->callee)
        relative.kind = RELATIVE_ITSELF;
    else if (entries[caller].cycle != NONE && entries[caller].cycle == entries[arc->callee].cycle)
        relative.kind = RELATIVE_IN_CYCLE;
    const uint32_t added = VECTOR_PUSH(printer->relatives, relative);
    return &printer->relatives.items[added];
}

static void write_times(const struct printer *printer, double self, double children)
{
    put_fixed(printer->out, TIME_WIDTH, 2, self * printer->listing->scale);
    putc_unlocked(' ', printer->out);
    put_fixed(printer->out, printer->children_width, 2, children * printer->listing->scale);
    putc_unlocked(' ', printer->out);
}

/* "7/9", "7+2" or "7", and the space after it. */
static void write_counts(FILE *out, uint64_t first, char separator, uint64_t second)
{
    put_count(out, COUNT_WIDTH, first);
    putc_unlocked(separator, out);
    if (separator != ' ')
        put_count(out, -COUNT_WIDTH, second);
    put_spaces(out, separator != ' ' ? 1 : COUNT_WIDTH + 1);
}

static void write_name(const struct printer *printer, uint32_t row, uint32_t function, bool follow)
{
    fputs_unlocked(printer->listing->labels[row], printer->out);
    graph_write_suffix(printer->out, printer->graph, function, follow);
    putc_unlocked('\n', printer->out);
}

static int times_width(const struct printer *printer)
{
    return TIME_WIDTH + 1 + printer->children_width + 1;
}

static void write_relative(const struct printer *printer, const struct relative *relative)
{
    const struct arc *arc = relative->arc;
    const struct entry *callee = &printer->graph->entries[arc->callee];
    const uint64_t calls = arc->counted ? arc->calls : 0;
    put_spaces(printer->out, RELATIVE_INDENT);
    if (relative->kind != RELATIVE_OTHER) {
        put_spaces(printer->out, times_width(printer));
        write_counts(printer->out, calls, arc->counted ? ' ' : '/', 0);
    } else {
        if (callee->cycle != NONE)
            callee = &printer->graph->entries[callee->cycle];
        write_times(printer, arc->self, arc->total - arc->self);
        write_counts(printer->out, calls, '/', arc->counted ? callee->calls : 0);
    }
    put_spaces(printer->out, NAME_INDENT);
    write_name(printer, relative->row, relative->function, !relative->repeats);
}

static void write_parents(struct printer *printer, uint32_t function)
{
    const struct graph *graph = printer->graph;
    const struct lines *lines = printer->listing->lines;
    const bool by_line = printer->listing->options->lines;
    bool unknown_caller = graph->entries[function].partial;
    printer->relatives.count = 0;
    GROUP_EACH (index, graph->parents, function) {
        const struct arc *arc =
            &(by_line ? graph->sites.items : graph->summary->arcs.items)[*index];
        if (arc->caller == NONE)
            unknown_caller |= arc->calls != 0;
        else
            add_relative(printer, arc,
                         by_line ? lines->rows.items[arc->caller].function : arc->caller,
                         arc->caller);
    }
    if (unknown_caller || printer->relatives.count == 0) {
        put_spaces(printer->out,
                   RELATIVE_INDENT + times_width(printer) + 2 * (COUNT_WIDTH + 1) + NAME_INDENT);
        fputs_unlocked(NAME_SPONTANEOUS "\n", printer->out);
    }
    VECTOR_SORT(printer->relatives, compare_heaviest_first);
    /* Calls to itself come first, and the heaviest parent stands next to the function. */
    for (uint32_t i = printer->relatives.count; i-- > 0;)
        write_relative(printer, &printer->relatives.items[i]);
}

static void write_children(struct printer *printer, uint32_t function)
{
    printer->relatives.count = 0;
    GROUP_EACH (index, printer->graph->children, function) {
        const struct arc *arc = &printer->graph->summary->arcs.items[*index];
        add_relative(printer, arc, function, arc->callee)->repeats =
            printer->graph->repeats[*index];
    }
    VECTOR_SORT(printer->relatives, compare_heaviest_first);
    VECTOR_EACH (relative, printer->relatives)
        write_relative(printer, relative);
}

static void write_own_columns(const struct printer *printer, const struct entry *entry)
{
    write_times(printer, entry->self, entry->children);
    if (entry->partial || (entry->calls == 0 && entry->recursive == 0))
        put_spaces(printer->out, 2 * (COUNT_WIDTH + 1));
    else
        write_counts(printer->out, entry->calls, entry->recursive != 0 ? '+' : ' ',
                     entry->recursive);
}

static void write_primary_columns(const struct printer *printer, const struct entry *entry)
{
    putc_unlocked('[', printer->out);
    const int digits = put_count(printer->out, 0, entry->index);
    putc_unlocked(']', printer->out);
    put_spaces(printer->out, INDEX_WIDTH - 2 - digits);
    putc_unlocked(' ', printer->out);
    put_fixed(printer->out, 5, 1,
              percent_of(entry->self + entry->children, printer->graph->amount));
    putc_unlocked(' ', printer->out);
    write_own_columns(printer, entry);
}

static void write_cycle(struct printer *printer, uint32_t cycle)
{
    const struct graph *graph = printer->graph;
    write_primary_columns(printer, &graph->entries[cycle]);
    fprintf(printer->out, "<cycle %" PRIu32 " as a whole> [%" PRIu32 "]\n",
            cycle - graph->function_count + 1, graph->entries[cycle].index);
    printer->relatives.count = 0;
    GROUP_EACH (member, graph->members, cycle) {
        const struct entry *entry = &graph->entries[*member];
        VECTOR_PUSH(printer->relatives, {.weight = amount_rounded(entry->self + entry->children),
                                         .calls = entry->calls + entry->recursive,
                                         .name_rank = printer->listing->name_ranks[*member],
                                         .function = *member});
    }
    VECTOR_SORT(printer->relatives, compare_heaviest_first);
    VECTOR_EACH (member, printer->relatives) {
        put_spaces(printer->out, RELATIVE_INDENT);
        write_own_columns(printer, &graph->entries[member->function]);
        put_spaces(printer->out, NAME_INDENT);
        write_name(printer, member->function, member->function, true);
    }
}

static void write_entry(struct printer *printer, uint32_t index)
{
    if (index >= printer->graph->function_count) {
        write_cycle(printer, index);
    } else {
        write_parents(printer, index);
        write_primary_columns(printer, &printer->graph->entries[index]);
        write_name(printer, index, index, true);
        write_children(printer, index);
    }
    const char *gap = printer->listing->options->traditional ? "\n" : "";
    fputs_unlocked(gap, printer->out);
    fputs_unlocked("-----------------------------------------------\n", printer->out);
    fputs_unlocked(gap, printer->out);
}

static void prefetch_function(const struct printer *printer, uint32_t function)
{
    prefetch(&printer->graph->entries[function].calls);
    prefetch(&printer->graph->entries[function].printed);
    prefetch(&printer->listing->name_ranks[function]);
    prefetch(printer->listing->labels[function]);
}

/* Entries come in order of time, so what each needs lies anywhere in memory. A short loop over a
 * batch of them waits for many cache misses at once, where printing would wait for each in turn. */
static void prefetch_batch(struct printer *printer, uint32_t first)
{
    const struct graph *graph = printer->graph;
    const struct arc *arcs = graph->summary->arcs.items;
    printer->upcoming_arcs.count = 0;
    for (uint32_t i = first; i < first + PREFETCH_BATCH && i < graph->entry_count; i++) {
        const uint32_t function = graph->order[i];
        if (function >= graph->function_count)
            continue;
        prefetch_function(printer, function);
        prefetch(&graph->parents.items[graph->parents.starts[function]]);
        prefetch(&graph->children.items[graph->children.starts[function]]);
    }
    for (uint32_t i = first; i < first + PREFETCH_BATCH && i < graph->entry_count; i++) {
        const uint32_t function = graph->order[i];
        if (function >= graph->function_count || printer->listing->options->lines)
            continue;
        GROUP_EACH (arc, graph->parents, function)
            VECTOR_PUSH(printer->upcoming_arcs, &arcs[*arc]);
        GROUP_EACH (arc, graph->children, function)
            VECTOR_PUSH(printer->upcoming_arcs, &arcs[*arc]);
    }
    VECTOR_EACH (arc, printer->upcoming_arcs) {
        prefetch(&(*arc)->self);
        prefetch_function(printer, (*arc)->callee);
        if ((*arc)->caller != NONE)
            prefetch_function(printer, (*arc)->caller);
    }
}

static void write_heading(const struct listing *listing, const struct graph *graph)
{
    const struct gprof_options *options = listing->options;
    if (!options->traditional)
        fputs(options->brief ? "\t\t\tCall graph\n\n"
                             : "\t\t     Call graph (explanation follows)\n\n",
              listing->out);
    listing_write_granularity(listing, graph->amount);
    if (options->traditional)
        fputs("                                  called/total       parents \n"
              "index  %time    self descendants  called+self    name    \tindex\n"
              "                                  called/total       children\n\n",
              listing->out);
    else
        fputs("index % time    self  children    called     name\n", listing->out);
}

void graph_write(struct listing *listing, const struct graph *graph)
{
    struct printer printer = {
        .listing = listing,
        .graph = graph,
        .out = listing->out,
        .children_width = listing->options->traditional ? TIME_WIDTH + 4 : TIME_WIDTH,
    };
    listing_start_section(listing);
    write_heading(listing, graph);
    for (uint32_t i = 0; i < graph->entry_count; i++) {
        if (i % PREFETCH_BATCH == 0)
            prefetch_batch(&printer, i);
        if (graph->entries[graph->order[i]].printed)
            write_entry(&printer, graph->order[i]);
    }
    VECTOR_FREE(printer.relatives);
    VECTOR_FREE(printer.upcoming_arcs);
    listing_write_omitted(listing, graph->printable_count, "function");
    if (!listing->options->brief)
        explain_graph(listing);
}
