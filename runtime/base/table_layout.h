/* SPDX-License-Identifier: MIT */
/* The hash table of table.h as plain numbers, which the assembly hooks share. */
#ifndef ARCPROF_BASE_TABLE_LAYOUT_H
#define ARCPROF_BASE_TABLE_LAYOUT_H

/* A key's first entry is at byte offset
 *   ((first + (second + third) * MIX_SECOND) * MIX_ALL >> HASH_SHIFT) & mask
 * from the entries. The factors fit the immediate operand of a multiplication. */
#define TABLE_MIX_SECOND 0x2545f491
#define TABLE_MIX_ALL 0x61c88647
#define TABLE_HASH_SHIFT 24

#define TABLE_MASK 0
#define TABLE_ENTRIES 32
#define TABLE_ENTRY_SIZE 32
#define TABLE_FIRST 0
#define TABLE_SECOND 8
#define TABLE_THIRD 16
#define TABLE_VALUE 24

#endif
