/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Merges what describes code, with no more detail than the builder would have given. */
#include <string.h>

#include "model/merge/state.h"
#include "support/memory.h"

static void mark(bool *used, uint32_t index)
{
    if (index != NONE)
        used[index] = true;
}

static void mark_used(const struct merge *merge, bool *locations, bool *functions)
{
    const struct profile *part = merge->part;
    VECTOR_EACH (node, part->nodes)
        mark(locations, node->location);
    VECTOR_EACH (block, part->blocks)
        mark(locations, block->location);
    VECTOR_EACH (call, part->calls) {
        if (keeps_call(merge, call)) {
            mark(locations, call->site);
            mark(functions, call->callee);
        }
    }
    VECTOR_EACH (timing, part->timings) {
        mark(functions, timing->caller);
        mark(functions, timing->callee);
    }
    VECTOR_EACH (event, part->events)
        mark(functions, event->function);
    for (uint32_t i = 0; i < part->locations.count; i++) {
        const struct location *location = &part->locations.items[i];
        if (!locations[i])
            continue;
        mark(functions, location->function);
        for (uint32_t body = location->inlined; body != NONE && wants(merge, DETAIL_INLINE_ROWS);
             body = part->inlined_bodies.items[body].outer)
            mark(functions, part->inlined_bodies.items[body].function);
    }
}

/* Those of the executables, and of libraries whose calls were counted. */
static void mark_unused(const struct profile *part, bool *functions)
{
    bool *counted = NEW_ARRAY(bool, part->modules.count);
    VECTOR_EACH (function, part->functions)
        if (function->flags & FUNCTION_COUNTED)
            mark(counted, function->module);
    for (uint32_t i = 0; i < part->functions.count; i++) {
        const struct function *function = &part->functions.items[i];
        if (function->module != NONE && !(function->flags & FUNCTION_INLINE_ROW))
            functions[i] |=
                counted[function->module] || part->modules.items[function->module].executable;
    }
    free(counted);
}

static void mark_sources(const struct merge *merge, const bool *locations, const bool *functions,
                         bool *sources)
{
    const struct profile *part = merge->part;
    for (uint32_t i = 0; i < part->functions.count; i++)
        if (functions[i])
            mark(sources, part->functions.items[i].source);
    for (uint32_t i = 0; i < part->locations.count; i++)
        if (locations[i])
            mark(sources, part->locations.items[i].source);
    if (wants(merge, DETAIL_INLINE_CHAINS | DETAIL_INLINE_ROWS))
        VECTOR_EACH (body, part->inlined_bodies)
            mark(sources, body->call_source);
}

static uint32_t merge_source(const struct merge *merge, const struct source *source)
{
    if (!wants(merge, DETAIL_LINES))
        return NONE;
    const uint32_t index = profile_source(merge->sum, source->path);
    struct source *copy = &merge->sum->sources.items[index];
    if (wants(merge, DETAIL_SOURCE_TEXT) && source->text != NULL && copy->text == NULL) {
        copy->text = string_pool_add(&merge->sum->strings, source->text);
        copy->text_size = strlen(copy->text);
    }
    return index;
}

static uint32_t merge_function(const struct merge *merge, struct function function)
{
    function.module = translate(merge->modules, function.module);
    function.source = translate(merge->sources, function.source);
    if (!wants(merge, DETAIL_LINES))
        function.line = 0;
    if (!wants(merge, DETAIL_INLINED_MARKS))
        function.flags &= ~(uint32_t)FUNCTION_ALSO_INLINED;
    if (merge->naming->demangling == DEMANGLE_NONE)
        function.name = function.symbol;
    return profile_function(merge->sum, &function);
}

static uint32_t merge_body(const struct merge *merge, struct inlined_body body)
{
    if (!wants(merge, DETAIL_INLINE_CHAINS) || wants(merge, DETAIL_INLINE_ROWS))
        return NONE;
    body.call_source = translate(merge->sources, body.call_source);
    body.outer = translate(merge->bodies, body.outer);
    body.function =
        wants(merge, DETAIL_INLINE_LATER) ? translate(merge->functions, body.function) : NONE;
    return profile_inlined_body(merge->sum, &body);
}

static void add_level(struct merge *merge, struct location location)
{
    location.function = merge->functions[location.function];
    location.source = translate(merge->sources, location.source);
    location.line = wants(merge, DETAIL_LINES) ? location.line : 0;
    location.inlined = translate(merge->bodies, location.inlined);
    location.address = wants(merge, DETAIL_ADDRESSES) ? location.address : 0;
    location.calls_part &= wants(merge, DETAIL_INLINE_LATER);
    VECTOR_PUSH(merge->levels, profile_location(merge->sum, &location));
}

/* Adds a level for the call of each inlined body that has a row, and returns the innermost row. */
static uint32_t add_outer_levels(struct merge *merge, struct location level)
{
    const struct inlined_body *bodies = merge->part->inlined_bodies.items;
    VECTOR(const struct inlined_body *) chain = {0};
    for (uint32_t body = level.inlined; body != NONE; body = bodies[body].outer)
        VECTOR_PUSH(chain, &bodies[body]);
    while (chain.count > 0) {
        const struct inlined_body *body = chain.items[--chain.count];
        if (body->function == NONE || body->function == level.function)
            continue;
        level.source = body->call_source;
        level.line = body->call_line;
        add_level(merge, level);
        level.function = body->function;
    }
    VECTOR_FREE(chain);
    return level.function;
}

static struct span merge_location(struct merge *merge, struct location location)
{
    const uint32_t first = merge->levels.count;
    if (wants(merge, DETAIL_INLINE_ROWS))
        location.function = add_outer_levels(merge, location);
    add_level(merge, location);
    return (struct span){first, merge->levels.count - first};
}

/* The inlined head of a split function and the tail that it calls are one frame. */
static struct span levels_outside(const struct merge *merge, uint32_t location, uint32_t callee)
{
    struct span span = merge->spans[location];
    const uint32_t innermost = merge->levels.items[span.first + span.count - 1];
    if (span.count > 1 && merge->part->locations.items[location].calls_part &&
        profile_location_function(merge->sum, innermost) == callee)
        span.count--;
    return span;
}

uint32_t merge_site(const struct merge *merge, uint32_t location, uint32_t callee)
{
    if (location == NONE)
        return NONE;
    const struct span span = levels_outside(merge, location, callee);
    return merge->levels.items[span.first + span.count - 1];
}

static uint32_t merge_node(const struct merge *merge, const struct node *node)
{
    const struct profile *part = merge->part;
    uint32_t merged = translate(merge->nodes, node->parent);
    if (merged != NONE) {
        const uint32_t site = part->nodes.items[node->parent].location;
        const uint32_t callee = merge->functions[profile_location_function(part, node->location)];
        if (levels_outside(merge, site, callee).count < merge->spans[site].count)
            merged = merge->sum->nodes.items[merged].parent;
    }
    const struct span span = merge->spans[node->location];
    for (uint32_t i = 0; i < span.count; i++)
        merged = profile_node(merge->sum, merged, merge->levels.items[span.first + i]);
    return merged;
}

void merge_code(struct merge *merge)
{
    const struct profile *part = merge->part;
    const bool keep_all = wants(merge, DETAIL_INLINE_LATER); /* for another archive */
    bool *locations = NEW_ARRAY(bool, part->locations.count);
    bool *functions = NEW_ARRAY(bool, part->functions.count);
    bool *sources = NEW_ARRAY(bool, part->sources.count);
    mark_used(merge, locations, functions);
    if (wants(merge, DETAIL_UNUSED))
        mark_unused(part, functions);
    mark_sources(merge, locations, functions, sources);

    for (uint32_t i = 0; i < part->modules.count; i++)
        merge->modules[i] = profile_module(merge->sum, &part->modules.items[i]);
    for (uint32_t i = 0; i < part->sources.count; i++)
        if (sources[i] || keep_all)
            merge->sources[i] = merge_source(merge, &part->sources.items[i]);
    for (uint32_t i = 0; i < part->functions.count; i++)
        if (functions[i] || keep_all)
            merge->functions[i] = merge_function(merge, part->functions.items[i]);
    for (uint32_t i = 0; i < part->inlined_bodies.count; i++)
        merge->bodies[i] = merge_body(merge, part->inlined_bodies.items[i]);
    for (uint32_t i = 0; i < part->locations.count; i++)
        if (locations[i] || keep_all)
            merge->spans[i] = merge_location(merge, part->locations.items[i]);
    for (uint32_t i = 0; i < part->nodes.count; i++)
        merge->nodes[i] = merge_node(merge, &part->nodes.items[i]);
    free(locations);
    free(functions);
    free(sources);
}
