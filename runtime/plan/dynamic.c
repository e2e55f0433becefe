/* SPDX-License-Identifier: MIT */
/* Reads a mapped module's segments and dynamic section. Context: signal, for all. */
#include "plan/dynamic.h"

#include <string.h>

/* glibc's <elf.h> has these only from version 2.36. */
enum { TAG_RELR_SIZE = 35, TAG_RELR = 36 };

const Elf64_Phdr *segment_of_type(const struct plan_module *module, uint32_t type)
{
    for (size_t i = 0; i < module->header_count; i++)
        if (module->headers[i].p_type == type)
            return &module->headers[i];
    return NULL;
}

const Elf64_Phdr *segment_at(const struct plan_module *module, uintptr_t address)
{
    for (size_t i = 0; i < module->header_count; i++) {
        const Elf64_Phdr *const header = &module->headers[i];
        if (header->p_type == PT_LOAD && header->p_flags & PF_R &&
            address - module->bias - header->p_vaddr < header->p_memsz)
            return header;
    }
    return NULL;
}

size_t segment_bytes_at(const struct plan_module *module, uintptr_t address, uint32_t flags)
{
    const Elf64_Phdr *const segment = segment_at(module, address);
    if (segment == NULL || (segment->p_flags & flags) != flags)
        return 0;
    return segment->p_memsz - (address - module->bias - segment->p_vaddr);
}

/* How many items of a table of 8-byte words can be read at `address`. */
static size_t items_at(const struct plan_module *module, uintptr_t address, size_t item_size)
{
    return address != 0 && address % 8 == 0 ? segment_bytes_at(module, address, 0) / item_size : 0;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

uint64_t dynamic_number(const struct dynamic *dynamic, int64_t tag)
{
    for (size_t i = 0; i < dynamic->tag_count && dynamic->tags[i].d_tag != DT_NULL; i++)
        if (dynamic->tags[i].d_tag == tag)
            return dynamic->tags[i].d_un.d_val;
    return 0;
}

/* Where an address points that may or may not have had the bias added, or 0. Both readings are
 * possible only if the bias is less than the module's size, as under valgrind. */
static uintptr_t in_module(const struct plan_module *module, uintptr_t value, bool likely_biased)
{
    const uintptr_t biased = segment_at(module, value) != NULL ? value : 0;
    const bool fits_unbiased = segment_at(module, value + module->bias) != NULL;
    return fits_unbiased && (biased == 0 || !likely_biased) ? value + module->bias : biased;
}

uintptr_t dynamic_address(const struct dynamic *dynamic, int64_t tag)
{
    /* glibc adds the bias to these in place as it maps a module, if the section is writable. */
    const bool adjusted = tag == DT_HASH || tag == DT_GNU_HASH || tag == DT_PLTGOT ||
                          tag == DT_STRTAB || tag == DT_SYMTAB || tag == DT_VERSYM ||
                          tag == DT_RELA || tag == DT_JMPREL || tag == TAG_RELR;
    const uint64_t value = dynamic_number(dynamic, tag);
    if (value == 0)
        return 0;
    const bool writable = segment_of_type(&dynamic->module, PT_DYNAMIC)->p_flags & PF_W;
    return in_module(&dynamic->module, value, adjusted && writable);
}

static struct dynamic_relocations open_relocations(const struct dynamic *dynamic, int64_t start_tag,
                                                   int64_t size_tag)
{
    const uintptr_t start = dynamic_address(dynamic, start_tag);
    const size_t count = smaller(dynamic_number(dynamic, size_tag) / sizeof(Elf64_Rela),
                                 items_at(&dynamic->module, start, sizeof(Elf64_Rela)));
    return (struct dynamic_relocations){(const Elf64_Rela *)start, count};
}

bool dynamic_open(const struct plan_module *module, struct dynamic *dynamic)
{
    *dynamic = (struct dynamic){.module = *module};
    const Elf64_Phdr *const section = segment_of_type(module, PT_DYNAMIC);
    if (section == NULL)
        return false;
    const uintptr_t tags = module->bias + section->p_vaddr;
    dynamic->tags = (const Elf64_Dyn *)tags;
    dynamic->tag_count =
        smaller(section->p_memsz / sizeof(Elf64_Dyn), items_at(module, tags, sizeof(Elf64_Dyn)));

    const uintptr_t symbols = dynamic_address(dynamic, DT_SYMTAB);
    dynamic->symbols = (const Elf64_Sym *)symbols;
    dynamic->symbol_limit = items_at(module, symbols, sizeof(Elf64_Sym));

    const uintptr_t strings = dynamic_address(dynamic, DT_STRTAB);
    const size_t size = dynamic_number(dynamic, DT_STRSZ);
    dynamic->strings = (const char *)strings;
    if (strings != 0 && size > 0 && size <= segment_bytes_at(module, strings, 0) &&
        dynamic->strings[size - 1] == '\0')
        dynamic->strings_size = size;

    dynamic->plt = open_relocations(dynamic, DT_JMPREL, DT_PLTRELSZ);
    struct dynamic_relocations all = open_relocations(dynamic, DT_RELA, DT_RELASZ);
    /* Some linkers make DT_RELA cover the PLT's relocations too, at its end. */
    const uintptr_t before_plt = (uintptr_t)dynamic->plt.items - (uintptr_t)all.items;
    if (dynamic->plt.count > 0)
        all.count = smaller(all.count, before_plt / sizeof(Elf64_Rela));
    const size_t relative = smaller(dynamic_number(dynamic, DT_RELACOUNT), all.count);
    if (all.count > 0) {
        dynamic->relative = (struct dynamic_relocations){all.items, relative};
        dynamic->other = (struct dynamic_relocations){all.items + relative, all.count - relative};
    }
    return dynamic->tag_count > 0;
}

const Elf64_Sym *dynamic_symbol(const struct dynamic *dynamic, const Elf64_Rela *relocation)
{
    const size_t index = ELF64_R_SYM(relocation->r_info);
    return index != 0 && index < dynamic->symbol_limit ? &dynamic->symbols[index] : NULL;
}

const char *dynamic_name(const struct dynamic *dynamic, const Elf64_Sym *symbol)
{
    if (symbol == NULL || symbol->st_name >= dynamic->strings_size)
        return "";
    return dynamic->strings + symbol->st_name;
}

static bool names_one_of(const struct dynamic *dynamic, struct dynamic_relocations relocations,
                         const char *const *names)
{
    for (size_t i = 0; i < relocations.count; i++) {
        const Elf64_Sym *const symbol = dynamic_symbol(dynamic, &relocations.items[i]);
        if (symbol == NULL || symbol->st_shndx != SHN_UNDEF)
            continue;
        for (const char *const *name = names; *name != NULL; name++)
            if (strcmp(dynamic_name(dynamic, symbol), *name) == 0)
                return true;
    }
    return false;
}

bool dynamic_imports(const struct dynamic *dynamic, const char *const *names)
{
    return names_one_of(dynamic, dynamic->plt, names) ||
           names_one_of(dynamic, dynamic->other, names);
}

bool dynamic_imports_pg_hook(const struct dynamic *dynamic)
{
    static const char *const hooks[] = {"mcount", "_mcount", "__fentry__", NULL};
    return dynamic_imports(dynamic, hooks);
}

static void visit_listed(const struct dynamic *dynamic, struct dynamic_relocations relocations,
                         dynamic_pointer_visitor *visit, void *argument)
{
    const uintptr_t bias = dynamic->module.bias;
    for (size_t i = 0; i < relocations.count; i++) {
        const Elf64_Rela *const relocation = &relocations.items[i];
        const Elf64_Sym *const symbol = dynamic_symbol(dynamic, relocation);
        const uint32_t type = ELF64_R_TYPE(relocation->r_info);
        const uintptr_t word = bias + relocation->r_offset;
        const uintptr_t target = bias + (uintptr_t)relocation->r_addend;
        if (type == R_X86_64_RELATIVE || type == R_AARCH64_RELATIVE)
            visit(word, target, argument);
        else if ((type == R_X86_64_64 || type == R_AARCH64_ABS64) && symbol != NULL &&
                 symbol->st_shndx != SHN_UNDEF)
            visit(word, target + symbol->st_value, argument);
    }
}

/* In DT_RELR, an even item is the address of a word. An odd one is a bitmap of the 63 words that
 * follow those covered so far. Each word holds its own addend. */
static void visit_packed(const struct dynamic *dynamic, dynamic_pointer_visitor *visit,
                         void *argument)
{
    const struct plan_module *const module = &dynamic->module;
    const uintptr_t table = dynamic_address(dynamic, TAG_RELR);
    const size_t count =
        smaller(dynamic_number(dynamic, TAG_RELR_SIZE) / 8, items_at(module, table, 8));
    uintptr_t next = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t item = ((const uint64_t *)table)[i];
        const bool is_bitmap = item & 1;
        uintptr_t word = is_bitmap ? next : module->bias + item;
        next = word + (is_bitmap ? 63 * 8 : 8);
        for (uint64_t bits = is_bitmap ? item >> 1 : 1; bits != 0; bits >>= 1, word += 8) {
            if (!(bits & 1) || items_at(module, word, 8) == 0)
                continue;
            const uintptr_t target = in_module(module, *(const uintptr_t *)word, true);
            if (target != 0)
                visit(word, target, argument);
        }
    }
}

void dynamic_visit_pointers(const struct dynamic *dynamic, dynamic_pointer_visitor *visit,
                            void *argument)
{
    visit_listed(dynamic, dynamic->relative, visit, argument);
    visit_listed(dynamic, dynamic->other, visit, argument);
    visit_packed(dynamic, visit, argument);
}
