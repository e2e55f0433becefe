/* SPDX-License-Identifier: MIT */
/* Reads a module's unwind tables in place. Context: signal, for all. */
#include "plan/unwind_tables.h"

#include "plan/dynamic.h"

bool unwind_tables_focus(struct unwind_tables *tables, uintptr_t address)
{
    if (address_range_has(tables->memory.safe, address))
        return true;
    const Elf64_Phdr *const segment = segment_at(tables->module, address);
    if (segment != NULL)
        tables->memory.safe =
            (struct address_range){tables->module->bias + segment->p_vaddr, segment->p_memsz};
    return segment != NULL;
}

bool unwind_tables_open(struct unwind_tables *tables, const struct plan_module *module)
{
    *tables = (struct unwind_tables){.module = module};
    memory_open(&tables->memory, &tables->buffer, sizeof tables->buffer);
    const Elf64_Phdr *const header = segment_of_type(module, PT_GNU_EH_FRAME);
    struct eh_index index;
    if (header == NULL || !unwind_tables_focus(tables, module->bias + header->p_vaddr) ||
        !eh_index_open(&tables->memory, module->bias + header->p_vaddr, &index) ||
        index.rows % sizeof(int32_t) != 0 ||
        index.count > segment_bytes_at(module, index.rows, 0) / sizeof(struct eh_index_row))
        return false;
    tables->index = index;
    return true;
}

bool unwind_tables_find(struct unwind_tables *tables, uintptr_t address, struct eh_entry *entry)
{
    return tables->index.count > 0 && unwind_tables_focus(tables, tables->index.rows) &&
           eh_index_find(&tables->memory, &tables->index, address, entry) &&
           entry->code.size <= segment_bytes_at(tables->module, entry->code.start, PF_X);
}

/* The table has a header, and then a row for each range of calls. */
bool unwind_tables_visit_pads(struct unwind_tables *tables, const struct eh_entry *entry,
                              landing_pad_visitor *visit, void *argument)
{
    uintptr_t table;
    if (!eh_entry_handlers(&tables->memory, entry, &table))
        return false;
    if (table == 0)
        return true;
    if (!unwind_tables_focus(tables, table))
        return false;
    struct cursor cursor =
        cursor_open(&tables->memory, table, segment_bytes_at(tables->module, table, 0));
    const uint8_t base_encoding = cursor_byte(&cursor);
    const uintptr_t base =
        base_encoding == EH_OMITTED ? entry->code.start : eh_read_pointer(&cursor, base_encoding);
    if (cursor_byte(&cursor) != EH_OMITTED)
        cursor_uleb128(&cursor); /* where the types are */
    const uint8_t encoding = cursor_byte(&cursor);
    const uint64_t size = cursor_uleb128(&cursor);
    if (cursor.failed || size > cursor.end - cursor.at)
        return false;
    cursor.end = cursor.at + size;

    /* With sections of basic blocks, the size takes in the tables of the later sections too. */
    for (uintptr_t covered = 0; cursor_has_more(&cursor);) {
        const uintptr_t start = eh_read_pointer(&cursor, encoding);
        const uintptr_t length = eh_read_pointer(&cursor, encoding);
        const uintptr_t pad = eh_read_pointer(&cursor, encoding);
        cursor_uleb128(&cursor); /* the action */
        if (base_encoding != EH_OMITTED && (start < covered || start + length > entry->code.size))
            return true;
        covered = start + length;
        if (pad != 0)
            visit((struct address_range){entry->code.start + start, length}, base + pad, argument);
    }
    return !cursor.failed;
}
