/* SPDX-License-Identifier: MIT */
/* Reads the segments and the dynamic section of a mapped module, which the loader may not have
 * relocated yet. Nothing outside its readable segments is touched, so this needs its program
 * headers. host/dynamic.h looks up names as the loader does, which must also work for a module
 * whose headers are not mapped. Context: signal, for all. */
#ifndef ARCPROF_PLAN_DYNAMIC_H
#define ARCPROF_PLAN_DYNAMIC_H

#include "plan/plan.h"

/* The first program header of a type, or NULL. */
const Elf64_Phdr *segment_of_type(const struct plan_module *module, uint32_t type);

/* The readable loaded segment that holds `address`, or NULL. */
const Elf64_Phdr *segment_at(const struct plan_module *module, uintptr_t address);

/* How many bytes can be read from `address` on, in a segment that has all the PF_ `flags`. */
size_t segment_bytes_at(const struct plan_module *module, uintptr_t address, uint32_t flags);

struct dynamic_relocations {
    const Elf64_Rela *items;
    size_t count;
};

/* A table that is missing or out of bounds is empty. */
struct dynamic {
    struct plan_module module;
    const Elf64_Dyn *tags;
    size_t tag_count;
    const Elf64_Sym *symbols;
    size_t symbol_limit; /* the file gives no count, so this is how many the segment could hold */
    const char *strings;
    size_t strings_size;
    struct dynamic_relocations relative; /* the start of DT_RELA that DT_RELACOUNT covers */
    struct dynamic_relocations other;    /* the rest of DT_RELA */
    struct dynamic_relocations plt;      /* DT_JMPREL */
};

/* False, with all tables empty, if the module has no dynamic section. */
bool dynamic_open(const struct plan_module *module, struct dynamic *dynamic);

/* The value of a tag, or 0. */
uint64_t dynamic_number(const struct dynamic *dynamic, int64_t tag);

/* Where in memory a tag points, or 0 if it is missing or points outside the module. */
uintptr_t dynamic_address(const struct dynamic *dynamic, int64_t tag);

/* The symbol that a relocation names, or NULL. */
const Elf64_Sym *dynamic_symbol(const struct dynamic *dynamic, const Elf64_Rela *relocation);

/* "" for NULL, and for a name that is out of bounds. */
const char *dynamic_name(const struct dynamic *dynamic, const Elf64_Sym *symbol);

/* Whether a relocation names one of `names`, which end with NULL. It skips the relative
 * relocations, which are nearly all those of a large module. */
bool dynamic_imports(const struct dynamic *dynamic, const char *const *names);

/* Whether the module imports a -pg hook. One that is linked with libarcprof.a does not. */
bool dynamic_imports_pg_hook(const struct dynamic *dynamic);

/* Calls `visit` for each word that a relocation points into the module itself, with where it will
 * point. That covers DT_RELA and DT_RELR, before and after the loader has applied them. */
typedef void dynamic_pointer_visitor(uintptr_t word, uintptr_t target, void *argument);
void dynamic_visit_pointers(const struct dynamic *dynamic, dynamic_pointer_visitor *visit,
                            void *argument);

#endif
