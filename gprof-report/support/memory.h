/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Allocation that ends the program, with a message and status 1, rather than fail. */
#ifndef SUPPORT_MEMORY_H
#define SUPPORT_MEMORY_H

#include <stddef.h>

#include "support/error.h"

void *allocate(size_t count, size_t size); /* zeroed; never NULL */
void *reallocate(void *items, size_t count, size_t size);
char *string_copy(const char *text);
char *string_format(const char *format, ...) PRINTF_LIKE(1);

#define NEW_ARRAY(type, count) ((type *)allocate(count, sizeof(type)))
#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
