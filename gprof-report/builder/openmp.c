/* SPDX-License-Identifier: GPL-3.0-or-later */
/* gcc turns a parallel region of f into the function f._omp_fn.N, which libgomp calls in every
 * thread. Here such a body is put back under f. */
#include <string.h>

#include "builder/state.h"
#include "support/memory.h"
#include "support/text.h"
#include "symbols/clone_name.h"

static const char *module_name(const struct profile *profile, const struct function *function)
{
    return function->module != NONE ? profile->modules.items[function->module].name : "";
}

bool is_openmp_runtime(const struct builder *builder, uint32_t index)
{
    const struct function *function = &builder->profile->functions.items[index];
    return text_starts_with(module_name(builder->profile, function), "libgomp") ||
           text_starts_with(function->symbol, "GOMP_") ||
           text_starts_with(function->symbol, "gomp_");
}

static bool starts_thread(const struct profile *profile, const struct function *function)
{
    return text_starts_with(module_name(profile, function), "libc.so") ||
           strcmp(function->symbol, "start_thread") == 0;
}

const uint32_t *parallel_bodies(struct builder *builder, uint32_t index, uint32_t *count)
{
    struct image *image = image_of(builder, index);
    for (uint32_t i = 0; !image->parallel_bodies_listed && i < image->binary.table.named_count;
         i++) {
        const char *number;
        if (parallel_body_owner(binary_symbol(&image->binary, i)->name, &number) > 0)
            VECTOR_PUSH(image->parallel_bodies, i);
    }
    image->parallel_bodies_listed = true;
    *count = image->parallel_bodies.count;
    return image->parallel_bodies.items;
}

uint32_t parallel_owner(struct builder *builder, const struct place *caller, struct code body)
{
    const char *name = body.image != NONE ? symbol_of(builder, body)->name : NULL;
    const char *number;
    const size_t length = name != NULL ? parallel_body_owner(name, &number) : 0;
    if (length == 0 || !is_openmp_runtime(builder, caller->function))
        return NONE;
    char *owner = string_format("%.*s", (int)length, name);
    const uint32_t function =
        function_named(builder, body, owner, symbol_of(builder, body)->unit, 0);
    free(owner);
    return function;
}

/* The thread that met the region keeps its callers. A worker's stack says nothing of them, so
 * there the owner becomes the root. */
uint32_t parallel_parent(struct builder *builder, uint32_t node, uint32_t owner)
{
    struct profile *profile = builder->profile;
    while (node != NONE && is_openmp_runtime(builder, profile_node_function(profile, node)))
        node = profile->nodes.items[node].parent;
    const uint32_t above = node != NONE ? profile_node_function(profile, node) : NONE;
    if (above == owner)
        return node;
    if (above != NONE && starts_thread(profile, &profile->functions.items[above]))
        node = NONE;
    return profile_node(profile, node, function_location(builder, owner));
}
