/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What fills a symbol table. Names may point into the file read, which must stay open. */
#ifndef SYMBOLS_READERS_H
#define SYMBOLS_READERS_H

#include "symbols/elf_file.h"
#include "symbols/symbol_table.h"

/* The slots of the GOT that hold functions' addresses. All zeros is an empty one. */
struct imports {
    struct map slots;        /* indexes of `names`, by the slot's address */
    struct map with_address; /* behind imports_has_address */
    VECTOR(const char *) names;
};

/* These two leave their symbols for symbol_table_order. */
void read_elf_symbols(struct symbol_table *table, const struct elf_file *elf,
                      const struct elf_section *section);
void read_plt_symbols(struct symbol_table *table, const struct elf_file *elf,
                      const struct imports *imports);
/* The output of nm, with or without sizes. A symbol that has none runs to the next, or to `end`. */
void read_nm_symbols(struct symbol_table *table, const char *text, uint64_t end);

void read_exports(struct symbol_table *table, const struct elf_file *elf);
void read_unwind_entries(struct symbol_table *table, const struct elf_file *elf);

/* `table` must be in order: it names the resolvers. */
void read_imports(struct imports *imports, const struct elf_file *elf,
                  const struct symbol_table *table);
const char *imports_find(const struct imports *imports, uint64_t slot); /* or NULL */
/* Whether the slot's PLT entry serves as the function's address, as it may in an executable that is
 * not position-independent. */
bool imports_has_address(const struct imports *imports, uint64_t slot);
void imports_free(struct imports *imports);

#endif
