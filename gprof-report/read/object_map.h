/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which object file defines which symbol, from the output of nm -A. */
#ifndef READ_OBJECT_MAP_H
#define READ_OBJECT_MAP_H

#include "support/error.h"
#include "support/map.h"
#include "support/vector.h"

struct object_map {
    string_list objects; /* in the order of the file */
    struct map index;    /* of objects, by pooled symbol and by pooled object name */
    struct string_pool strings;
};

/* The map must be freed, also after a failure. */
bool object_map_read(struct object_map *map, const char *path, struct error *error);
uint32_t object_map_find(struct object_map *map, const char *symbol); /* an object, or NONE */
void object_map_free(struct object_map *map);

#endif
