/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Adds each sample back, with as much of its stack as is not there yet. */
#include "model/restack.h"

#include "support/memory.h"

struct restacking {
    struct profile *profile;
    const struct node *old_nodes;
    struct map new_nodes;   /* by old node and root */
    VECTOR(uint32_t) inner; /* old nodes still to add, innermost first */
};

static uint32_t add_stack(struct restacking *restacking, uint32_t leaf, uint32_t root)
{
    uint32_t node = NONE;
    for (uint32_t old = leaf; old != NONE; old = restacking->old_nodes[old].parent) {
        node = map_find(&restacking->new_nodes, old, root);
        if (node != NONE)
            break;
        VECTOR_PUSH(restacking->inner, old);
    }
    if (node == NONE && root != NONE)
        node = profile_node(restacking->profile, NONE, root);
    while (restacking->inner.count > 0) {
        const uint32_t old = restacking->inner.items[--restacking->inner.count];
        node = profile_node(restacking->profile, node, restacking->old_nodes[old].location);
        *map_entry(&restacking->new_nodes, old, root) = node;
    }
    return node;
}

void profile_copy_samples(struct profile *into, const struct profile *from, const uint32_t *roots)
{
    struct restacking restacking = {.profile = into, .old_nodes = from->nodes.items};
    VECTOR_EACH (sample, from->samples) {
        struct sample copy = *sample;
        copy.node = add_stack(&restacking, sample->node, roots ? roots[sample->owner] : NONE);
        profile_add_sample(into, &copy);
    }
    map_free(&restacking.new_nodes);
    VECTOR_FREE(restacking.inner);
}

void profile_restack(struct profile *profile, const uint32_t *roots)
{
    struct profile old = *profile;
    profile->nodes = (__typeof__(profile->nodes)){0};
    profile->samples = (__typeof__(profile->samples)){0};
    profile->calls = (__typeof__(profile->calls)){0};
    profile_clear_measurements(profile);

    profile_copy_samples(profile, &old, roots);
    VECTOR_EACH (call, old.calls)
        profile_add_call(profile, call);
    VECTOR_FREE(old.nodes);
    VECTOR_FREE(old.samples);
    VECTOR_FREE(old.calls);
}
