/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Answers questions about a module's addresses, reading each part of its files when first asked. */
#include "symbols/binary.h"

#include <sys/param.h>

#include "symbols/instruction.h"
#include "symbols/mini_debug_info.h"
#include "symbols/sorted.h"

enum { X86_SIGNAL_RETURN_SIZE = 9, AARCH64_SIGNAL_RETURN_SIZE = 8 };

static bool read_table(struct binary *binary, const struct elf_file *elf, uint32_t type)
{
    const struct elf_section *section = elf != NULL ? elf_section_typed(elf, type) : NULL;
    if (section != NULL)
        read_elf_symbols(&binary->table, elf, section);
    return binary->table.symbols.count > 0;
}

void binary_load(struct binary *binary, struct elf_file *code, struct elf_file *debug)
{
    binary->code = code;
    binary->debug = debug;
    binary->machine = code != NULL ? code->machine : debug != NULL ? debug->machine : EM_NONE;
    binary->stripped =
        !read_table(binary, debug, SHT_SYMTAB) && !read_table(binary, code, SHT_SYMTAB);
    if (binary->stripped && code != NULL) {
        binary->mini = mini_debug_info_open(code);
        binary->stripped = !read_table(binary, binary->mini, SHT_SYMTAB);
        read_table(binary, code, SHT_DYNSYM);
    }
    symbol_table_order(&binary->table);
    if (code == NULL)
        return;
    read_exports(&binary->table, code);
    read_imports(&binary->imports, code, &binary->table);
    read_plt_symbols(&binary->table, code, &binary->imports);
    symbol_table_order(&binary->table);
}

void binary_use_listing(struct binary *binary, const char *text)
{
    struct symbol_table *table = &binary->table;
    table->symbols.count = 0;
    map_free(&table->unnamed);
    binary->stripped = false;
    read_nm_symbols(table, text, binary->code != NULL ? binary->code->text_high : 0);
    if (binary->code != NULL)
        read_plt_symbols(table, binary->code, &binary->imports);
    symbol_table_order(table);
}

void binary_free(struct binary *binary)
{
    debug_info_close(binary->debug_info);
    symbol_table_free(&binary->table);
    imports_free(&binary->imports);
    elf_close(binary->code);
    elf_close(binary->debug);
    elf_close(binary->mini);
}

static const struct code_range *unwind_entry(struct binary *binary, uint64_t address,
                                             uint64_t *next)
{
    if (!binary->unwind_entries_read && binary->code != NULL)
        read_unwind_entries(&binary->table, binary->code);
    binary->unwind_entries_read = true;
    return symbol_table_unwind_entry(&binary->table, address, next);
}

/* Assembly often has neither a size nor an unwind entry. Such a symbol is taken to reach to the
 * next symbol or unwind entry, or to the end of its section. Gives that size to the one below the
 * address, and returns it; or returns NONE if it does not reach so far. */
static uint32_t stretch_sizeless(struct binary *binary, uint64_t address)
{
    const uint32_t above = symbol_table_rank(&binary->table, address);
    struct symbol *symbol = above > 0 ? binary_symbol(binary, above - 1) : NULL;
    uint64_t end;
    if (symbol == NULL || symbol->size != 0 || binary->code == NULL ||
        unwind_entry(binary, symbol->address, &end) != NULL)
        return NONE;
    const struct elf_section *section = elf_code_section(binary->code, symbol->address, 1);
    /* With no unwind entries at all, nothing shows where a stripped module's other code begins. */
    if (section == NULL || (binary->stripped && binary->table.unwind_entries.count == 0))
        return NONE;
    end = MIN(end, section->address + section->size);
    if (above < binary->table.named_count)
        end = MIN(end, binary_symbol(binary, above)->address);
    if (address >= end)
        return NONE;
    symbol->size = end - symbol->address;
    return above - 1;
}

/* NONE where neither a symbol nor an unwind entry holds the address. */
static uint32_t find_symbol(struct binary *binary, uint64_t address)
{
    uint32_t symbol = symbol_table_find(&binary->table, address);
    if (symbol == NONE || binary_symbol(binary, symbol)->size == 0) {
        uint64_t next;
        const struct code_range *entry = unwind_entry(binary, address, &next);
        if (entry != NULL && (symbol == NONE || entry->address == address))
            symbol = symbol_table_cover(&binary->table, *entry);
        const uint32_t stretched = entry == NULL ? stretch_sizeless(binary, address) : NONE;
        symbol = stretched != NONE ? stretched : symbol;
    }
    return symbol;
}

uint32_t binary_symbol_at(struct binary *binary, uint64_t address)
{
    const uint32_t symbol = find_symbol(binary, address);
    if (symbol != NONE)
        return symbol;
    return symbol_table_cover(&binary->table, (struct code_range){address, 0});
}

uint32_t binary_symbol_starting(struct binary *binary, uint64_t address)
{
    const uint32_t symbol = find_symbol(binary, address);
    return symbol != NONE && binary_symbol(binary, symbol)->address == address ? symbol : NONE;
}

bool binary_starts_unwind_entry(struct binary *binary, uint64_t address)
{
    uint64_t next;
    const struct code_range *entry = unwind_entry(binary, address, &next);
    return entry != NULL && entry->address == address;
}

uint64_t binary_span_end(struct binary *binary, uint64_t address, bool *in_function)
{
    const struct symbol_table *table = &binary->table;
    const uint32_t symbol = find_symbol(binary, address);
    uint64_t end;
    *in_function = symbol != NONE && binary_symbol(binary, symbol)->size > 0;
    if (*in_function)
        end = binary_symbol(binary, symbol)->address + binary_symbol(binary, symbol)->size;
    else
        unwind_entry(binary, address, &end);
    if (end <= address) /* unwind entries that start together and differ in size */
        end = address + 1;
    const uint32_t above = symbol_table_rank(table, address);
    if (above < table->named_count && table->symbols.items[above].address < end)
        return table->symbols.items[above].address;
    return end;
}

static void add_branch(struct binary *binary, const struct symbol *symbol,
                       const struct instruction *instruction, uint64_t end)
{
    const uint64_t operand = instruction->operand;
    struct branch branch = {
        .end = end, .kind = BRANCH_CALL, .length = (uint8_t)instruction->length};
    switch (instruction->kind) {
    case INSTRUCTION_CALL:
        branch.target = operand;
        break;
    case INSTRUCTION_CALL_SLOT:
        branch.import = imports_find(&binary->imports, operand);
        break;
    case INSTRUCTION_CALL_INDIRECT:
        break;
    case INSTRUCTION_JUMP:
        if (operand - symbol->address < symbol->size)
            return;
        branch.kind = BRANCH_JUMP;
        branch.target = operand;
        break;
    case INSTRUCTION_JUMP_SLOT:
        branch.kind = BRANCH_JUMP;
        branch.import = imports_find(&binary->imports, operand);
        break;
    case INSTRUCTION_JUMP_INDIRECT:
        branch.kind = BRANCH_JUMP;
        break;
    case INSTRUCTION_ADDRESS:
        if (!(symbol->flags & SYMBOL_IFUNC))
            return;
        branch.kind = BRANCH_CHOICE;
        branch.target = operand;
        break;
    default:
        return;
    }
    VECTOR_PUSH(binary->table.branches, branch);
}

/* False if the instructions do not fill the symbol exactly: then it holds data, or code that is
 * unknown here, and what looked like branches may be none. */
static bool decode_branches(struct binary *binary, struct symbol *symbol)
{
    const uint8_t *code = elf_code(binary->code, symbol->address, symbol->size);
    uint64_t size = symbol->size;
    bool returns = size == 0;
    struct instruction instruction;
    for (uint64_t offset = 0; offset < size; offset += instruction.length) {
        const uint64_t address = symbol->address + offset;
        if (code == NULL || !instruction_decode(binary->machine, code + offset, size - offset,
                                                address, &instruction))
            return false;
        if (instruction.kind == INSTRUCTION_LITERAL && instruction.operand > address &&
            instruction.operand - symbol->address < size)
            size = instruction.operand - symbol->address;
        add_branch(binary, symbol, &instruction, address + instruction.length);
        returns |= instruction.kind == INSTRUCTION_RETURN;
    }
    symbol->flags |= returns ? 0 : SYMBOL_NO_RETURN;
    return true;
}

struct symbol binary_scan(struct binary *binary, uint32_t index)
{
    struct symbol *symbol = binary_symbol(binary, index);
    if (!(symbol->flags & SYMBOL_SCANNED) && binary->code != NULL) {
        symbol->flags |= SYMBOL_SCANNED;
        symbol->first_branch = binary->table.branches.count;
        if (!decode_branches(binary, symbol))
            binary->table.branches.count = symbol->first_branch;
        symbol->branch_count = binary->table.branches.count - symbol->first_branch;
    }
    return *symbol;
}

uint32_t binary_call_before(struct binary *binary, uint32_t index, uint64_t return_address)
{
    const struct symbol symbol = binary_scan(binary, index);
    if (symbol.branch_count == 0)
        return NONE;
    const struct branch *branches = binary->table.branches.items;
    const struct branch *found = bsearch(&return_address, branches + symbol.first_branch,
                                         symbol.branch_count, sizeof *found, compare_u64);
    return found != NULL && found->kind == BRANCH_CALL ? (uint32_t)(found - branches) : NONE;
}

bool binary_is_signal_return(struct binary *binary, uint64_t address)
{
    VECTOR_EACH (known, binary->table.signal_returns)
        if (*known == address)
            return true;
    const size_t size =
        binary->machine == EM_AARCH64 ? AARCH64_SIGNAL_RETURN_SIZE : X86_SIGNAL_RETURN_SIZE;
    const uint8_t *code = binary->code != NULL ? elf_code(binary->code, address, size) : NULL;
    struct instruction instruction;
    if (code == NULL || !instruction_decode(binary->machine, code, size, address, &instruction) ||
        instruction.kind != INSTRUCTION_SIGNAL_RETURN)
        return false;
    VECTOR_PUSH(binary->table.signal_returns, address);
    return true;
}

struct debug_info *binary_debug_info(struct binary *binary)
{
    const struct elf_file *elf = elf_has_debug_info(binary->code) ? binary->code : binary->debug;
    if (!binary->debug_info_tried && elf_has_debug_info(elf))
        binary->debug_info = debug_info_open(
            elf, binary->search != NULL ? search_shared_debug_file(binary->search, elf) : NULL);
    binary->debug_info_tried = true;
    return binary->debug_info;
}

const char *binary_source(struct binary *binary, uint32_t index)
{
    struct symbol *symbol = binary_symbol(binary, index);
    if (symbol->source != NULL || !elf_has_debug_info(binary->code) || !binary_debug_info(binary))
        return symbol->source;
    const char *path = debug_info_definition(binary->debug_info, symbol->address).path;
    symbol->source = string_pool_add(&binary->table.strings, path);
    return symbol->source;
}

const struct source_function *binary_function(struct binary *binary, uint32_t symbol)
{
    const struct elf_file *code = binary->code;
    const bool optional =
        code != NULL && !elf_has_debug_info(code) && elf_section_typed(code, SHT_SYMTAB);
    struct debug_info *info = optional ? NULL : binary_debug_info(binary);
    return info != NULL ? debug_info_function(info, binary_symbol(binary, symbol)->address) : NULL;
}
