/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Names the slots of the GOT by their relocations, and PLT stubs by the slots that they use. */
#include "symbols/instruction.h"
#include "symbols/readers.h"

/* From a landing pad to the jump of the same stub, in the longest layout (mold's). */
enum { STUB_LEAD_MAX = 10 };

enum slot_kind { SLOT_OTHER, SLOT_SYMBOL, SLOT_RESOLVER };

static enum slot_kind slot_kind(uint16_t machine, uint64_t type)
{
    const bool x86 = machine == EM_X86_64;
    if (type == (x86 ? R_X86_64_JUMP_SLOT : R_AARCH64_JUMP_SLOT) ||
        type == (x86 ? R_X86_64_GLOB_DAT : R_AARCH64_GLOB_DAT))
        return SLOT_SYMBOL;
    return type == (x86 ? R_X86_64_IRELATIVE : R_AARCH64_IRELATIVE) ? SLOT_RESOLVER : SLOT_OTHER;
}

static void read_relocations(struct imports *imports, const struct elf_file *elf,
                             const struct elf_section *section, const struct symbol_table *table)
{
    const struct elf_section *symbols = &elf->sections.items[section->link];
    Elf_Data *relocations = elf_getdata(section->handle, NULL);
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(relocations, i, &entry) != NULL; i++) {
        const uint64_t addend = (uint64_t)entry.r_addend;
        const enum slot_kind kind = slot_kind(elf->machine, GELF_R_TYPE(entry.r_info));
        struct elf_symbol symbol = {.name = ""};
        if (kind == SLOT_SYMBOL)
            elf_symbol(elf, symbols, GELF_R_SYM(entry.r_info), &symbol);
        const uint32_t resolver = kind == SLOT_RESOLVER ? symbol_table_find(table, addend) : NONE;
        if (resolver != NONE && table->symbols.items[resolver].address == addend)
            symbol.name = table->symbols.items[resolver].name;
        if (kind == SLOT_SYMBOL && symbol.section == SHN_UNDEF && symbol.value != 0)
            *map_entry(&imports->with_address, entry.r_offset, 0) = 1;
        if (symbol.name[0] != '\0')
            *map_entry(&imports->slots, entry.r_offset, 0) =
                VECTOR_PUSH(imports->names, symbol.name);
    }
}

void read_imports(struct imports *imports, const struct elf_file *elf,
                  const struct symbol_table *table)
{
    if (elf->pointer_size != 8 || (elf->machine != EM_X86_64 && elf->machine != EM_AARCH64))
        return;
    VECTOR_EACH (section, elf->sections)
        if (section->type == SHT_RELA && (section->flags & SHF_ALLOC) &&
            section->link < elf->sections.count)
            read_relocations(imports, elf, section, table);
}

const char *imports_find(const struct imports *imports, uint64_t slot)
{
    const uint32_t index = map_find(&imports->slots, slot, 0);
    return index == NONE ? NULL : imports->names.items[index];
}

bool imports_has_address(const struct imports *imports, uint64_t slot)
{
    return map_find(&imports->with_address, slot, 0) != NONE;
}

void imports_free(struct imports *imports)
{
    map_free(&imports->with_address);
    map_free(&imports->slots);
    VECTOR_FREE(imports->names);
}

static void add_stub(struct symbol_table *table, const char *name, uint64_t start, uint64_t end)
{
    if (name != NULL)
        VECTOR_PUSH(table->symbols,
                    {.address = start, .size = end - start, .name = name, .flags = SYMBOL_PLT});
}

/* Linkers differ in the size of a stub. Each starts with the use of its slot, or with a landing
 * pad just before that, and runs to the next. */
static void read_stubs(struct symbol_table *table, const struct elf_file *elf,
                       const struct elf_section *section, const struct imports *imports)
{
    const char *name = NULL;
    uint64_t start = 0;
    uint64_t pad = 0;
    struct instruction instruction;
    for (uint64_t offset = 0; offset < section->size; offset += instruction.length) {
        const uint64_t address = section->address + offset;
        if (!instruction_decode(elf->machine, section->data + offset, section->size - offset,
                                address, &instruction))
            return;
        if (instruction.kind == INSTRUCTION_LANDING_PAD)
            pad = address;
        if (instruction.kind != INSTRUCTION_JUMP_SLOT)
            continue;
        const uint64_t next = pad > start && address - pad <= STUB_LEAD_MAX ? pad : address;
        add_stub(table, name, start, next);
        name = imports_find(imports, instruction.operand);
        start = next;
    }
    add_stub(table, name, start, section->address + section->size);
}

void read_plt_symbols(struct symbol_table *table, const struct elf_file *elf,
                      const struct imports *imports)
{
    VECTOR_EACH (section, elf->sections)
        if (elf_section_is_plt(section))
            read_stubs(table, elf, section, imports);
}
