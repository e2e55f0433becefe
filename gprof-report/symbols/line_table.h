/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The source line of an address, from .debug_line. In DWARF 5, libbfd 2.40 takes the file in which
 * a stretch of code begins for the unit's main file, and so puts a header's lines in that one. */
#ifndef SYMBOLS_LINE_TABLE_H
#define SYMBOLS_LINE_TABLE_H

#include "support/map.h"
#include "support/vector.h"
#include "symbols/dwarf_forms.h"

struct line_table {
    VECTOR(struct line_program) programs;
    VECTOR(struct line_sequence) sequences; /* in order of address */
    VECTOR(struct line_row) rows;           /* of the sequences that were asked about */
    VECTOR(struct line_file) files;         /* and directories, of their programs */
    bool needs_directories;                 /* before DWARF 5, they are in .debug_info */
    struct string_pool paths;
};

struct source_line {
    const char *path; /* or NULL; lives as long as the table */
    uint32_t line;
};

/* The table borrows `sections`. */
void line_table_read(struct line_table *table, const struct dwarf_sections *sections);
void line_table_read_directories(struct line_table *table, const struct dwarf_sections *sections);
void line_table_free(struct line_table *table);

/* Several rows may share an address. The first is where a function or statement begins, and the
 * last is what the instruction does. */
struct source_line line_table_find(struct line_table *table, uint64_t address, bool first);

/* Pools a path in the one spelling that the table uses. NULL stays NULL. */
const char *line_table_path(struct line_table *table, const char *path);

#endif
