/* SPDX-License-Identifier: MIT */
/* An array that grows, in memory of its own. Context: signal, for all. */
#ifndef ARCPROF_PLAN_LIST_H
#define ARCPROF_PLAN_LIST_H

#include <stddef.h>

/* Copies an item to the end. Returns the list, which may have moved, or NULL if there is no memory.
 * An empty list is NULL, with a count and a capacity of 0. */
void *list_append(void *list, size_t *count, size_t *capacity, const void *item, size_t size);

void list_free(void *list, size_t capacity, size_t size);

#endif
