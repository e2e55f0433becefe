/* SPDX-License-Identifier: GPL-3.0-or-later */
/* --inlines: replaces each location that lies in inlined bodies with one location for each level of
 * inlining, and each of its stack nodes with as many nodes. */
#include "enrich/passes.h"

struct span {
    uint32_t first, count;
};

struct expansion {
    struct profile *profile;
    struct code *code;
    const struct location *old_locations;
    struct span *spans;                        /* for each old location: its levels */
    VECTOR(uint32_t) levels;                   /* new locations, outermost first */
    VECTOR(const struct inlined_body *) chain; /* scratch: innermost first */
};

static void add_level(struct expansion *expansion, struct location level)
{
    level.inlined = NONE;
    level.calls_remainder = false;
    VECTOR_PUSH(expansion->levels, code_add_location(expansion->code, &level));
}

/* Each outer level stands at the line that calls the next body. The innermost keeps its line. */
static struct span expand_location(struct expansion *expansion, struct location location)
{
    const uint32_t first = expansion->levels.count;
    const struct inlined_body *bodies = expansion->code->inlined_bodies.items;
    for (uint32_t body = location.inlined; body != NONE; body = bodies[body].outer)
        VECTOR_PUSH(expansion->chain, &bodies[body]);
    while (expansion->chain.count > 0) {
        const struct inlined_body *body = expansion->chain.items[--expansion->chain.count];
        if (body->function == NONE || body->function == location.function)
            continue;
        struct location caller = location;
        caller.source = body->call_source;
        caller.line = body->call_line;
        add_level(expansion, caller);
        struct function *functions = expansion->code->functions.items;
        functions[body->function].flags |=
            functions[location.function].flags & FUNCTION_MISSES_LIBRARY_CALLS;
        location.function = body->function;
    }
    add_level(expansion, location);
    return (struct span){first, expansion->levels.count - first};
}

static uint32_t innermost_level(const struct expansion *expansion, struct span span)
{
    return expansion->levels.items[span.first + span.count - 1];
}

/* Whether the innermost level of an old location is the inlined head of `callee`, which carries on
 * in the frame that is called from there. */
static bool continues_in(const struct expansion *expansion, uint32_t location, uint32_t callee)
{
    const struct span span = expansion->spans[location];
    return span.count > 1 && expansion->old_locations[location].calls_remainder &&
           profile_location_function(expansion->profile, innermost_level(expansion, span)) ==
               callee;
}

static uint32_t expand_site(const struct expansion *expansion, uint32_t location, uint32_t callee)
{
    if (location == NONE)
        return NONE;
    struct span span = expansion->spans[location];
    span.count -= continues_in(expansion, location, callee);
    return innermost_level(expansion, span);
}

/* Returns, for each old node, the new node of its innermost level. The caller frees the array. */
static uint32_t *expand_nodes(const struct expansion *expansion)
{
    struct profile *profile = expansion->profile;
    __auto_type nodes = VECTOR_TAKE(profile->nodes);
    uint32_t *expanded = NEW_ARRAY(uint32_t, nodes.count);
    for (uint32_t i = 0; i < nodes.count; i++) {
        const struct node old = nodes.items[i];
        uint32_t node = old.parent != NONE ? expanded[old.parent] : NONE;
        if (node != NONE && continues_in(expansion, nodes.items[old.parent].location,
                                         expansion->old_locations[old.location].function))
            node = profile->nodes.items[node].parent;
        const struct span span = expansion->spans[old.location];
        for (uint32_t level = 0; level < span.count; level++)
            node = profile_node(profile, node, expansion->levels.items[span.first + level]);
        expanded[i] = node;
    }
    VECTOR_FREE(nodes);
    return expanded;
}

static void expand_measurements(const struct expansion *expansion)
{
    struct profile *profile = expansion->profile;
    __auto_type samples = VECTOR_TAKE(profile->samples);
    __auto_type calls = VECTOR_TAKE(profile->calls);
    profile_forget_indexes(profile);
    uint32_t *nodes = expand_nodes(expansion);
    VECTOR_EACH (sample, samples) {
        sample->node = nodes[sample->node];
        profile_add_sample(profile, sample);
    }
    VECTOR_EACH (call, calls) {
        call->site = expand_site(expansion, call->site, call->callee);
        profile_add_call(profile, call);
    }
    VECTOR_EACH (block, profile->blocks)
        block->location = expand_site(expansion, block->location, NONE);
    free(nodes);
    VECTOR_FREE(samples);
    VECTOR_FREE(calls);
}

void enrich_expand_inlines(struct profile *profile)
{
    if (profile->code->inlined_bodies.count == 0)
        return;
    struct code *code = profile_edit_code(profile);
    __auto_type locations = VECTOR_TAKE(code->locations);
    code_forget_locations(code);
    struct expansion expansion = {.profile = profile,
                                  .code = code,
                                  .old_locations = locations.items,
                                  .spans = NEW_ARRAY(struct span, locations.count)};
    for (uint32_t i = 0; i < locations.count; i++)
        expansion.spans[i] = expand_location(&expansion, locations.items[i]);
    if (locations.count > 0)
        expand_measurements(&expansion);
    VECTOR_FREE(code->inlined_bodies);
    VECTOR_FREE(locations);
    VECTOR_FREE(expansion.levels);
    VECTOR_FREE(expansion.chain);
    free(expansion.spans);
}
