/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The indexes of an array, grouped by a small key in linear time. */
#ifndef SUPPORT_GROUPS_H
#define SUPPORT_GROUPS_H

#include <stddef.h>
#include <stdint.h>

#include "support/memory.h"
#include "support/vector.h"

struct groups {
    uint32_t *starts; /* group k is items[starts[k]] up to items[starts[k + 1]] */
    uint32_t *items;
};

/* Item i has the uint32_t key at `key_offset` in the i-th element. NONE is in no group. */
void groups_build(struct groups *groups, uint32_t key_count, const void *elements,
                  uint32_t element_count, size_t element_size, size_t key_offset);
void groups_free(struct groups *groups);

#define GROUPS_BUILD(groups, key_count, vector, field)                                             \
    groups_build(groups, key_count, (vector).items, (vector).count, sizeof(vector).items[0],       \
                 offsetof(__typeof__((vector).items[0]), field))

/* The same, by a key that is computed from `item`. */
#define GROUPS_BUILD_BY(groups, key_count, item, vector, key)                                      \
    do {                                                                                           \
        uint32_t *keys_ = NEW_ARRAY(uint32_t, (vector).count);                                     \
        VECTOR_EACH (item, vector)                                                                 \
            keys_[(item) - (vector).items] = (key);                                                \
        groups_build(groups, key_count, keys_, (vector).count, sizeof *keys_, 0);                  \
        free(keys_);                                                                               \
    } while (0)

/* Declares `item`, a pointer that visits each index in one group. */
#define GROUP_EACH(item, groups, key)                                                              \
    for (const uint32_t *(item) = (groups).items + (groups).starts[key];                           \
         (item) < (groups).items + (groups).starts[(key) + 1]; (item)++)

static inline uint32_t group_size(const struct groups *groups, uint32_t key)
{
    return groups->starts[key + 1] - groups->starts[key];
}

#endif
