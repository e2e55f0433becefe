/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Matches inlined copies with the functions that they are copies of. */
#include "symbols/inlined_copies.h"

#include "support/file.h"
#include "support/memory.h"
#include "symbols/clone_name.h"
#include "symbols/dwarf_entries.h"

enum { ORIGIN_STEPS_MAX = 8 };

struct subprogram {
    struct dwarf_entry entry;
    const char *unit;
    bool inlined;
};

struct copy {
    uint64_t origin, line, column;
};

struct scan {
    const char *unit;
    VECTOR(struct subprogram) subprograms;
    struct map offsets; /* subprograms, by their entry's offset */
    VECTOR(struct copy) copies;
};

static bool collect(void *context, const struct dwarf_entry *entry)
{
    struct scan *scan = context;
    if (entry->tag == DWARF_COMPILE_UNIT)
        scan->unit = entry->name != NULL ? path_base_name(entry->name) : NULL;
    else if (entry->tag == DWARF_INLINED_SUBROUTINE)
        VECTOR_PUSH(scan->copies, {entry->origin, entry->line, entry->column});
    else
        *map_entry(&scan->offsets, entry->offset, 0) =
            VECTOR_PUSH(scan->subprograms, {*entry, scan->unit, false});
    return true;
}

/* Follows origins to the entry that declares the function, gathering into `whole` what each
 * adds. NULL if `offset` is no function. */
static struct subprogram *declaration(const struct scan *scan, uint64_t offset,
                                      struct dwarf_entry *whole)
{
    struct subprogram *found = NULL;
    *whole = (struct dwarf_entry){0};
    for (int step = 0; step < ORIGIN_STEPS_MAX; step++) {
        const uint32_t index = map_find(&scan->offsets, offset, 0);
        if (index == NONE)
            break;
        found = &scan->subprograms.items[index];
        const struct dwarf_entry *entry = &found->entry;
        whole->name = whole->name != NULL ? whole->name : entry->name;
        whole->linkage_name = whole->linkage_name ? whole->linkage_name : entry->linkage_name;
        whole->line = whole->line != 0 ? whole->line : entry->line;
        whole->column = whole->column != 0 ? whole->column : entry->column;
        whole->external |= entry->external;
        offset = entry->origin;
    }
    return found;
}

static void note_copy(struct inlined_copies *copies, const struct scan *scan,
                      const struct copy *copy)
{
    struct dwarf_entry function;
    struct subprogram *declared = declaration(scan, copy->origin, &function);
    /* Where gcc split a function and joined it again, the "call" is at the function's own name. */
    if (declared == NULL || declared->inlined ||
        (copy->line == function.line && copy->column == function.column && copy->column != 0))
        return;
    declared->inlined = true;
    const char *name = function.linkage_name != NULL ? function.linkage_name : function.name;
    const char *unit = function.external ? NULL : declared->unit;
    *map_entry(&copies->names, (uintptr_t)string_pool_add(&copies->strings, name),
               (uintptr_t)string_pool_add(&copies->strings, unit)) = 1;
}

void inlined_copies_read(struct inlined_copies *copies, const struct dwarf_sections *sections)
{
    struct scan scan = {0};
    dwarf_walk(sections, collect, &scan);
    VECTOR_EACH (copy, scan.copies)
        note_copy(copies, &scan, copy);
    VECTOR_EACH (subprogram, scan.subprograms) {
        struct dwarf_entry function;
        const uint64_t address = subprogram->entry.address;
        const struct subprogram *declared =
            address != 0 ? declaration(&scan, subprogram->entry.offset, &function) : NULL;
        if (declared != NULL && declared->inlined)
            *map_entry(&copies->addresses, address, 0) = 1;
    }
    VECTOR_FREE(scan.subprograms);
    VECTOR_FREE(scan.copies);
    map_free(&scan.offsets);
}

bool inlined_copies_exist(struct inlined_copies *copies, const struct symbol *symbol)
{
    if (map_find(&copies->addresses, symbol->address, 0) != NONE)
        return true;
    if (copies->names.count == 0 || (symbol->flags & SYMBOL_PLT))
        return false;
    char *stem = string_copy(symbol->name);
    stem[clone_name_parse(stem).stem_length] = '\0';
    const char *name = string_pool_add(&copies->strings, stem);
    free(stem);
    const char *unit = string_pool_add(&copies->strings, symbol->unit);
    return map_find(&copies->names, (uintptr_t)name, (uintptr_t)unit) != NONE;
}

void inlined_copies_free(struct inlined_copies *copies)
{
    map_free(&copies->names);
    map_free(&copies->addresses);
    string_pool_free(&copies->strings);
}
