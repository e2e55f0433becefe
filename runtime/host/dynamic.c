/* SPDX-License-Identifier: MIT */
/* Reads a loaded module's dynamic section. Context: normal, for all. */
#include "host/dynamic.h"

#include <string.h>

enum { VERSION_HIDDEN = 0x8000 };

struct gnu_hash {
    uint32_t bucket_count, first_symbol, filter_size, filter_shift;
    uint64_t filter[]; /* the buckets follow, and then a hash for each symbol */
};

uintptr_t dynamic_value(const struct link_map *module, int64_t tag)
{
    for (const Elf64_Dyn *entry = module->l_ld; entry != NULL && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has added the bias already, unless the dynamic section is read-only. */
const void *dynamic_table(const struct link_map *module, int64_t tag)
{
    const uintptr_t value = dynamic_value(module, tag);
    return (const void *)(value != 0 && value < module->l_addr ? value + module->l_addr : value);
}

static const Elf64_Sym *find_symbol(const struct link_map *module, const char *name,
                                    bool in_any_version)
{
    const struct gnu_hash *const table = dynamic_table(module, DT_GNU_HASH);
    if (table == NULL || table->bucket_count == 0)
        return NULL;
    const Elf64_Versym *const versions = in_any_version ? NULL : dynamic_table(module, DT_VERSYM);
    const Elf64_Sym *const symbols = dynamic_table(module, DT_SYMTAB);
    const char *const strings = dynamic_table(module, DT_STRTAB);
    const uint32_t *const buckets = (const uint32_t *)(table->filter + table->filter_size);
    const uint32_t *const hashes = buckets + table->bucket_count;
    uint32_t hash = 5381;
    for (const char *letter = name; *letter != '\0'; letter++)
        hash = hash * 33 + (uint8_t)*letter;
    for (uint32_t i = buckets[hash % table->bucket_count]; i != 0; i++) {
        if (symbols[i].st_shndx != SHN_UNDEF && strcmp(strings + symbols[i].st_name, name) == 0 &&
            (versions == NULL || !(versions[i] & VERSION_HIDDEN)))
            return &symbols[i];
        if (hashes[i - table->first_symbol] & 1) /* the last of its bucket */
            break;
    }
    return NULL;
}

uintptr_t dynamic_definition(const struct link_map *module, const char *name)
{
    const Elf64_Sym *const symbol = find_symbol(module, name, true);
    return symbol != NULL && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC
               ? module->l_addr + symbol->st_value
               : 0;
}

const Elf64_Sym *dynamic_default_symbol(const struct link_map *module, const char *name)
{
    return find_symbol(module, name, false);
}

static const char *base_name(const char *path)
{
    const char *const slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

bool dynamic_needs(const struct link_map *module, const struct link_map *library)
{
    const char *const strings = dynamic_table(module, DT_STRTAB);
    for (const Elf64_Dyn *entry = module->l_ld; entry != NULL && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED &&
            strcmp(base_name(strings + entry->d_un.d_val), base_name(library->l_name)) == 0)
            return true;
    return false;
}

void dynamic_visit_imports(const struct link_map *module, dynamic_import_visitor *visit,
                           void *argument)
{
    static const struct {
        int64_t start, size;
    } tags[] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    const Elf64_Sym *const symbols = dynamic_table(module, DT_SYMTAB);
    const char *const strings = dynamic_table(module, DT_STRTAB);
    for (size_t i = 0; i < sizeof tags / sizeof *tags; i++) {
        const Elf64_Rela *const relocations = dynamic_table(module, tags[i].start);
        const size_t count = dynamic_value(module, tags[i].size) / sizeof *relocations;
        for (size_t j = 0; j < count; j++) {
            const Elf64_Sym *const symbol = &symbols[ELF64_R_SYM(relocations[j].r_info)];
            if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
                visit(strings + symbol->st_name,
                      *(const uintptr_t *)(module->l_addr + relocations[j].r_offset), argument);
        }
    }
}
