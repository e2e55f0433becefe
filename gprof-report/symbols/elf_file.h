/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An ELF file of any class and byte order, read by libelf. libbfd would hide symbol sizes, segments
 * and the relocations of other processors. */
#ifndef SYMBOLS_ELF_FILE_H
#define SYMBOLS_ELF_FILE_H

#include <gelf.h>

#include "support/cursor.h"
#include "support/error.h"
#include "support/vector.h"

struct elf_section {
    Elf_Scn *handle;
    const char *name;
    const uint8_t *data; /* NULL if the file holds no bytes for it */
    uint64_t address, size, flags;
    uint32_t type, link;
};

struct elf_file {
    char *path;
    Elf *handle;
    const uint8_t *data; /* the whole file */
    size_t size;
    void *copy; /* the same bytes, where they came from memory and not from `path` */
    int64_t mtime_ns;
    uint16_t type, machine;
    uint8_t pointer_size;
    bool big_endian;
    uint64_t entry;
    uint64_t text_low, text_high; /* the first loaded address, and the end of the last code */
    const uint8_t *build_id;
    uint32_t build_id_size;
    VECTOR(struct elf_section) sections;
};

struct elf_symbol {
    const char *name;
    uint64_t value, size;
    uint16_t section;
    uint8_t type, binding, visibility;
};

/* Each returns NULL, with an error, for anything but a sound ELF file. */
struct elf_file *elf_open(const char *path, struct error *error);
struct elf_file *elf_from_memory(const char *path, const uint8_t *data, size_t size,
                                 struct error *error);
void elf_close(struct elf_file *elf);
/* A new descriptor for the same file, or -1 if its path no longer leads to it. */
int elf_reopen(const struct elf_file *elf);

/* Each returns the first such section that has bytes, or NULL. */
const struct elf_section *elf_section_named(const struct elf_file *elf, const char *name);
const struct elf_section *elf_section_typed(const struct elf_file *elf, uint32_t type);
bool elf_has_debug_info(const struct elf_file *elf); /* `elf` may be NULL */

struct cursor elf_cursor(const struct elf_file *elf, const struct elf_section *section);
/* Each is NULL unless one section of code holds all those bytes. */
const struct elf_section *elf_code_section(const struct elf_file *elf, uint64_t address,
                                           uint64_t size);
const uint8_t *elf_code(const struct elf_file *elf, uint64_t address, uint64_t size);
bool elf_section_is_plt(const struct elf_section *section);
bool elf_is_in_plt(const struct elf_file *elf, uint64_t address);

/* False past the end of the table. */
bool elf_symbol(const struct elf_file *elf, const struct elf_section *table, uint64_t index,
                struct elf_symbol *symbol);

#endif
