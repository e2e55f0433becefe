/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A module's code, cut into symbols. The named ones come first, in order of address; code that has
 * no name gets a symbol when it is first asked for. All zeros is an empty table. */
#ifndef SYMBOLS_SYMBOL_TABLE_H
#define SYMBOLS_SYMBOL_TABLE_H

#include <stdbool.h>

#include "support/map.h"
#include "support/vector.h"

enum symbol_flag {
    SYMBOL_LOCAL = 1 << 0,
    SYMBOL_WEAK = 1 << 1,
    SYMBOL_UNTYPED = 1 << 2,   /* a label in code, not marked as a function */
    SYMBOL_OBSOLETE = 1 << 3,  /* a version that new programs cannot link to */
    SYMBOL_IFUNC = 1 << 4,     /* a resolver, which picks the code that its name stands for */
    SYMBOL_PLT = 1 << 5,       /* a stub that leads to the function `name` */
    SYMBOL_SCANNED = 1 << 6,   /* its branches are known */
    SYMBOL_USED = 1 << 7,      /* means nothing now, but files of kept names have it */
    SYMBOL_NO_RETURN = 1 << 8, /* it was scanned, and has no return instruction */
};

struct symbol {
    uint64_t address, size;
    const char *name;   /* NULL if it has none */
    const char *unit;   /* the base name of a local symbol's source file, or NULL */
    const char *source; /* the path of that file, once debug information was asked for it */
    uint32_t object;    /* tells the object files apart, from 1; 0 where `unit` is NULL */
    uint32_t enclosing; /* the symbol that its address lies inside, or NONE */
    uint32_t flags;     /* enum symbol_flag */
    uint32_t first_branch, branch_count;
};

enum branch_kind {
    BRANCH_CALL,
    BRANCH_JUMP,   /* out of the symbol, or to an address that only the run knew */
    BRANCH_CHOICE, /* an address that a resolver may return */
};

struct branch {
    uint64_t end;       /* the address after the instruction */
    uint64_t target;    /* 0 unless it is direct */
    const char *import; /* the function whose slot of the GOT it goes through, or NULL */
    enum branch_kind kind;
    uint8_t length; /* of the instruction */
};

struct code_range {
    uint64_t address, size;
};

/* A name that other modules can link to. Unlike symbols, these include every alias. */
struct export
{
    const char *name;
    uint64_t address;
};

struct symbol_table {
    VECTOR(struct symbol) symbols;
    uint32_t named_count;
    /* So that a search need not grow with the table: the named symbols' range is cut into slices of
     * 2^slice_bits bytes, and this gives the number of those that start below each slice. */
    VECTOR(uint32_t) below_slice;
    uint32_t slice_bits;
    VECTOR(struct branch) branches; /* those of one symbol are in order of address */
    VECTOR(struct export) exports;
    bool exports_sorted;
    VECTOR(struct code_range) unwind_entries; /* in order of address */
    struct map unnamed;                       /* symbols, by address */
    VECTOR(uint64_t) signal_returns;          /* the trampolines seen so far */
    bool has_fortran_file;      /* among the source files that the symbol table lists */
    struct string_pool strings; /* for names that no open file holds */
};

/* Sorts the symbols, all of which must have names, and keeps the best name for each address. */
void symbol_table_order(struct symbol_table *table);
void symbol_table_order_unwind_entries(struct symbol_table *table);
void symbol_table_free(struct symbol_table *table);

/* The named symbol that holds the address, or NONE. */
uint32_t symbol_table_find(const struct symbol_table *table, uint64_t address);
/* The number of named symbols that start at or below the address. */
uint32_t symbol_table_rank(const struct symbol_table *table, uint64_t address);
/* The unwind entry that holds the address, or NULL. `next` gets the start of the one above. */
const struct code_range *symbol_table_unwind_entry(const struct symbol_table *table,
                                                   uint64_t address, uint64_t *next);
/* Gives a symbol to a range that no symbol covers. If a named one with no size starts there, that
 * one gets the range's size. Otherwise an unnamed one is added. */
uint32_t symbol_table_cover(struct symbol_table *table, struct code_range range);

/* The exports of that name, of which there is one for each version. */
const struct export *symbol_table_exports(struct symbol_table *table, const char *name,
                                          uint32_t *count);

/* GNU gprof's -D and -a. */
void symbol_table_drop_labels(struct symbol_table *table);
void symbol_table_drop_locals(struct symbol_table *table);

#endif
