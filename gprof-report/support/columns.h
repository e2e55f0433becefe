/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Numbers in columns. They read as printf's do, which would take most of a large report's time. */
#ifndef SUPPORT_COLUMNS_H
#define SUPPORT_COLUMNS_H

#include <stdint.h>
#include <stdio.h>

/* A value wider than its column pushes the rest to the right. */
void put_spaces(FILE *out, int count);
/* A negative width aligns to the left. Returns the number of digits. */
int put_count(FILE *out, int width, uint64_t count);
void put_fixed(FILE *out, int width, int decimals, double value); /* 1 or 2 decimals */

#endif
