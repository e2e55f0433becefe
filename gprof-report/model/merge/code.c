/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Merges what describes code, keeping no more of it than the builder would have gathered. */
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
    const struct profile *addend = merge->addend;
    VECTOR_EACH (node, addend->nodes)
        mark(locations, node->location);
    VECTOR_EACH (block, addend->blocks)
        mark(locations, block->location);
    VECTOR_EACH (call, addend->calls) {
        if (keeps_call(merge, call)) {
            mark(locations, call->site);
            mark(functions, call->callee);
        }
    }
    VECTOR_EACH (timing, addend->timings) {
        mark(functions, timing->caller);
        mark(functions, timing->callee);
    }
    VECTOR_EACH (event, addend->events)
        mark(functions, event->function);
    for (uint32_t i = 0; i < addend->code->locations.count; i++) {
        const struct location *location = &addend->code->locations.items[i];
        if (!locations[i])
            continue;
        mark(functions, location->function);
        for (uint32_t body = location->inlined; body != NONE && merge->read.inline_rows;
             body = addend->code->inlined_bodies.items[body].outer)
            mark(functions, addend->code->inlined_bodies.items[body].function);
    }
}

/* Keeps the functions that never ran, for the user's own modules: the executables, and the
 * libraries whose calls were counted. */
static void mark_unused(const struct profile *addend, bool *functions)
{
    bool *counted = NEW_ARRAY(bool, addend->code->modules.count);
    VECTOR_EACH (function, addend->code->functions)
        if (function->flags & FUNCTION_COUNTED)
            mark(counted, function->module);
    for (uint32_t i = 0; i < addend->code->functions.count; i++) {
        const struct function *function = &addend->code->functions.items[i];
        if (function->module != NONE && !(function->flags & FUNCTION_INLINE_ROW))
            functions[i] |= counted[function->module] ||
                            addend->code->modules.items[function->module].executable;
    }
    free(counted);
}

static void mark_sources(const struct merge *merge, const bool *locations, const bool *functions,
                         bool *sources)
{
    const struct profile *addend = merge->addend;
    for (uint32_t i = 0; i < addend->code->functions.count; i++)
        if (functions[i])
            mark(sources, addend->code->functions.items[i].source);
    for (uint32_t i = 0; i < addend->code->locations.count; i++)
        if (locations[i])
            mark(sources, addend->code->locations.items[i].source);
    if (merge->read.inline_chains)
        VECTOR_EACH (body, addend->code->inlined_bodies)
            mark(sources, body->call_source);
}

/* A profile that says nothing of patching, as one from an earlier release, counted nothing by it.
 */
static uint32_t merge_module(const struct merge *merge, struct module module)
{
    if (module.counting == 0)
        module.counting = MODULE_MISSES_FUNCTIONS | MODULE_MISSES_LIBRARY_CALLS;
    return code_add_module(merge->code, &module);
}

static uint32_t merge_source(const struct merge *merge, const struct source *source)
{
    if (!merge->read.lines)
        return NONE;
    const uint32_t index = code_add_source(merge->code, source->path);
    struct source *copy = &merge->code->sources.items[index];
    if (merge->read.source_text && source->text != NULL && copy->text == NULL) {
        copy->text = profile_string(merge->sum, source->text);
        copy->text_size = strlen(copy->text);
    }
    return index;
}

static uint32_t merge_function(const struct merge *merge, struct function function)
{
    function.module = renumbered(merge->modules, function.module);
    function.source = renumbered(merge->sources, function.source);
    if (!merge->read.lines)
        function.line = 0;
    if (!merge->read.inlined_marks)
        function.flags &= ~(uint32_t)FUNCTION_ALSO_INLINED;
    if (merge->mangled)
        function.name = function.source_name = function.symbol;
    return code_add_function(merge->code, &function);
}

static uint32_t merge_body(const struct merge *merge, struct inlined_body body)
{
    body.call_source = renumbered(merge->sources, body.call_source);
    body.outer = renumbered(merge->bodies, body.outer);
    body.function = merge->read.inline_rows ? renumbered(merge->functions, body.function) : NONE;
    return code_add_inlined_body(merge->code, &body);
}

static uint32_t merge_location(const struct merge *merge, struct location location)
{
    location.function = merge->functions[location.function];
    location.source = renumbered(merge->sources, location.source);
    location.line = merge->read.lines ? location.line : 0;
    location.inlined = renumbered(merge->bodies, location.inlined);
    location.address = merge->read.addresses ? location.address : 0;
    return code_add_location(merge->code, &location);
}

void merge_code(const struct merge *merge)
{
    const struct profile *addend = merge->addend;
    bool *locations = NEW_ARRAY(bool, addend->code->locations.count);
    bool *functions = NEW_ARRAY(bool, addend->code->functions.count);
    bool *sources = NEW_ARRAY(bool, addend->code->sources.count);
    mark_used(merge, locations, functions);
    if (merge->read.unused_functions)
        mark_unused(addend, functions);
    mark_sources(merge, locations, functions, sources);

    for (uint32_t i = 0; i < addend->code->modules.count; i++)
        merge->modules[i] = merge_module(merge, addend->code->modules.items[i]);
    for (uint32_t i = 0; i < addend->code->sources.count; i++)
        if (sources[i])
            merge->sources[i] = merge_source(merge, &addend->code->sources.items[i]);
    for (uint32_t i = 0; i < addend->code->functions.count; i++)
        if (functions[i])
            merge->functions[i] = merge_function(merge, addend->code->functions.items[i]);
    for (uint32_t i = 0; merge->read.inline_chains && i < addend->code->inlined_bodies.count; i++)
        merge->bodies[i] = merge_body(merge, addend->code->inlined_bodies.items[i]);
    for (uint32_t i = 0; i < addend->code->locations.count; i++)
        if (locations[i])
            merge->locations[i] = merge_location(merge, addend->code->locations.items[i]);
    free(locations);
    free(functions);
    free(sources);
}
