/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What is known of one build of one module, from its files or from the names that were kept.
 * Symbols are indexes into the table, which may grow, and so move, at any call. */
#ifndef SYMBOLS_BINARY_H
#define SYMBOLS_BINARY_H

#include "symbols/debug_info.h"
#include "symbols/readers.h"
#include "symbols/search.h"

struct binary {
    struct elf_file *code;  /* NULL where the file is gone */
    struct elf_file *debug; /* the separate debug file, or NULL */
    struct elf_file *mini;  /* the one in the code's .gnu_debugdata, or NULL */
    struct search *search;  /* finds the other files that the DWARF refers to; may be NULL */
    struct symbol_table table;
    struct imports imports;
    uint16_t machine;
    bool stripped;
    bool unwind_entries_read, debug_info_tried;
    struct debug_info *debug_info;
};

/* Takes over both files; either may be NULL. `binary` must be all zeros but for `search`. */
void binary_load(struct binary *binary, struct elf_file *code, struct elf_file *debug);
/* Puts nm's listing in place of the symbols that were loaded. */
void binary_use_listing(struct binary *binary, const char *text);
void binary_free(struct binary *binary);

static inline struct symbol *binary_symbol(const struct binary *binary, uint32_t symbol)
{
    return &binary->table.symbols.items[symbol];
}

/* The symbol that holds an address: a named one, else one for its unwind entry, else one for the
 * address alone. */
uint32_t binary_symbol_at(struct binary *binary, uint64_t address);
/* The symbol or unwind entry that starts exactly there, or NONE. */
uint32_t binary_symbol_starting(struct binary *binary, uint64_t address);
bool binary_starts_unwind_entry(struct binary *binary, uint64_t address);
/* Where the stretch of code that holds the address ends: a function, or the gap before the next. */
uint64_t binary_span_end(struct binary *binary, uint64_t address, bool *in_function);

/* Decodes a symbol from its start, once. Returns it, with its branches known. */
struct symbol binary_scan(struct binary *binary, uint32_t symbol);
/* The call in `symbol` that returns to the address: an index into the branches, or NONE. */
uint32_t binary_call_before(struct binary *binary, uint32_t symbol, uint64_t return_address);
bool binary_is_signal_return(struct binary *binary, uint64_t address);

/* Opens the debug information on the first call. NULL if there is none. */
struct debug_info *binary_debug_info(struct binary *binary);
/* The file that defines a symbol, if the module itself holds debug information; else NULL. */
const char *binary_source(struct binary *binary, uint32_t symbol);
/* What DWARF says of a symbol's function, or NULL. A debug file that only some reports look for is
 * not asked, since a function must have the same name in all of them. */
const struct source_function *binary_function(struct binary *binary, uint32_t symbol);

#endif
