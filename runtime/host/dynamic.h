/* SPDX-License-Identifier: MIT */
/* Reads a loaded module's dynamic section, without the loader's lock. Context: normal,
 * for all but the first four, which may run in signal context. */
#ifndef ARCPROF_HOST_DYNAMIC_H
#define ARCPROF_HOST_DYNAMIC_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* The value of a tag, or 0. */
uintptr_t dynamic_value(const struct link_map *module, int64_t tag);

/* The table that a tag points to, or NULL. */
const void *dynamic_table(const struct link_map *module, int64_t tag);

/* The address of a function that the module exports in any version. 0 if it has none, or if it has
 * no GNU hash table. */
uintptr_t dynamic_definition(const struct link_map *module, const char *name);

/* What the module exports under a name, in the version that dlsym gives. NULL if it has none, or if
 * it has no GNU hash table. */
const Elf64_Sym *dynamic_default_symbol(const struct link_map *module, const char *name);

/* Whether `module` names `library` as a direct dependency. */
bool dynamic_needs(const struct link_map *module, const struct link_map *library);

/* Calls `visit` for each symbol that a relocation names, with the address that it has now. */
typedef void dynamic_import_visitor(const char *name, uintptr_t target, void *argument);
void dynamic_visit_imports(const struct link_map *module, dynamic_import_visitor *visit,
                           void *argument);

#endif
