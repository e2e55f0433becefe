/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Groups a profile's locations by source line. */
#include "model/lines.h"

#include "support/memory.h"

struct line_row lines_first_row(const struct profile *profile, uint32_t function)
{
    const struct function *first = &profile->code->functions.items[function];
    return (struct line_row){function, first->line != 0 ? first->source : NONE, first->line,
                             first->address, 0};
}

void lines_find(struct lines *lines, const struct profile *profile)
{
    *lines = (struct lines){.row_of = NEW_ARRAY(uint32_t, profile->code->locations.count)};
    struct map index = {0};
    for (uint32_t i = 0; i < profile->code->functions.count; i++) {
        const struct line_row row = lines_first_row(profile, i);
        *map_entry(&index, i, PAIR(row.source, row.line)) = VECTOR_PUSH(lines->rows, row);
    }
    for (uint32_t i = 0; i < profile->code->locations.count; i++) {
        const struct location *at = &profile->code->locations.items[i];
        lines->row_of[i] = at->function;
        if (at->source == NONE || at->line == 0)
            continue;
        uint32_t *row = map_entry(&index, at->function, PAIR(at->source, at->line));
        if (*row == NONE)
            *row = VECTOR_PUSH(lines->rows, {at->function, at->source, at->line, at->address, 0});
        if (*row != at->function && at->address < lines->rows.items[*row].address)
            lines->rows.items[*row].address = at->address;
        lines->row_of[i] = *row;
    }
    map_free(&index);
}

void lines_measure(struct lines *lines, const struct profile *profile)
{
    VECTOR_EACH (sample, profile->samples) {
        const uint32_t row = lines->row_of[profile->nodes.items[sample->node].location];
        lines->rows.items[row].self += sample->amount;
    }
}

void lines_free(struct lines *lines)
{
    VECTOR_FREE(lines->rows);
    free(lines->row_of);
}

void lines_as_functions(struct profile *rows, const struct lines *lines,
                        const struct profile *profile)
{
    profile_init(rows);
    struct code *code = profile_edit_code(rows);
    VECTOR_COPY(code->modules, profile->code->modules);
    VECTOR_COPY(code->sources, profile->code->sources);
    VECTOR_EACH (row, lines->rows) {
        struct function function = profile->code->functions.items[row->function];
        function.source = row->source;
        function.line = row->line;
        if (code->functions.count >= profile->code->functions.count)
            function.flags |= FUNCTION_FURTHER_LINE;
        VECTOR_PUSH(code->functions, function);
    }
}

/* A profile in which each call passes through its line, as if that were a function. Function
 * number `function count + row` is a line, and each function has one location, of its number. */
static struct profile with_lines_between(const struct lines *lines, const struct profile *profile)
{
    const uint32_t first_line = profile->code->functions.count;
    struct profile expanded;
    profile_init(&expanded);
    struct code *code = profile_edit_code(&expanded);
    VECTOR_COPY(code->modules, profile->code->modules);
    for (uint32_t i = 0; i < first_line + lines->rows.count; i++) {
        const struct function *function =
            &profile->code->functions
                 .items[i < first_line ? i : lines->rows.items[i - first_line].function];
        VECTOR_PUSH(code->functions,
                    i < first_line ? *function : (struct function){.module = function->module});
        VECTOR_PUSH(code->locations, {.function = i});
    }
    VECTOR_EACH (call, profile->calls) {
        struct call moved = *call;
        if (call->site != NONE)
            moved.site = first_line + lines->row_of[call->site];
        VECTOR_PUSH(expanded.calls, moved);
    }
    if (profile->estimated)
        return expanded;
    VECTOR_EACH (node, profile->nodes) {
        const uint32_t function =
            VECTOR_PUSH(expanded.nodes, {node->parent != NONE ? 2 * node->parent + 1 : NONE,
                                         profile->code->locations.items[node->location].function});
        VECTOR_PUSH(expanded.nodes, {function, first_line + lines->row_of[node->location]});
    }
    VECTOR_EACH (sample, profile->samples) {
        struct sample moved = *sample;
        moved.node = 2 * sample->node;
        VECTOR_PUSH(expanded.samples, moved);
    }
    return expanded;
}

static void share_by_calls(arc_list *sites, const struct lines *lines,
                           const struct summary *summary)
{
    struct map index = {0};
    for (uint32_t i = 0; i < summary->arcs.count; i++)
        *map_entry(&index, summary->arcs.items[i].caller, summary->arcs.items[i].callee) = i;
    VECTOR_EACH (site, *sites) {
        if (site->caller == NONE || site->calls == 0)
            continue;
        const uint32_t caller = lines->rows.items[site->caller].function;
        const struct arc *whole = &summary->arcs.items[map_find(&index, caller, site->callee)];
        const double share = (double)site->calls / (double)whole->calls;
        site->self = share * whole->self;
        site->total = share * whole->total;
    }
    map_free(&index);
}

void lines_split_arcs(arc_list *sites, const struct lines *lines, const struct profile *profile,
                      const struct summary *summary)
{
    struct profile expanded = with_lines_between(lines, profile);
    struct summary by_line;
    summary_compute(&by_line, &expanded);
    *sites = (arc_list){0};
    VECTOR_EACH (arc, by_line.arcs) {
        if (arc->callee >= profile->code->functions.count)
            continue;
        if (arc->caller != NONE)
            arc->caller -= profile->code->functions.count;
        VECTOR_PUSH(*sites, *arc);
    }
    if (profile->estimated)
        share_by_calls(sites, lines, summary);
    summary_free(&by_line);
    profile_free(&expanded);
}
