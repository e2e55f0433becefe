/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Maps an ELF file, and checks its headers once so that the rest can trust them. */
#include "symbols/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/memory.h"

struct header_table {
    uint64_t offset, count, entry_size;
};

static bool holds(const struct elf_file *elf, uint64_t offset, uint64_t size)
{
    return offset <= elf->size && size <= elf->size - offset;
}

static struct cursor cursor_at(const struct elf_file *elf, uint64_t offset, uint64_t size)
{
    if (!holds(elf, offset, size))
        offset = size = 0;
    return (struct cursor){.data = elf->data + offset, .size = size, .big_endian = elf->big_endian};
}

static struct cursor entry_cursor(const struct elf_file *elf, const struct header_table *table,
                                  uint64_t index)
{
    return cursor_at(elf, table->offset + index * table->entry_size, table->entry_size);
}

static bool check_table(const struct elf_file *elf, const struct header_table *table,
                        size_t least_entry_size, const char *what, struct error *error)
{
    if (table->count == 0 || (table->entry_size >= least_entry_size && table->count <= UINT32_MAX &&
                              holds(elf, table->offset, table->count * table->entry_size)))
        return true;
    return fail(error, "%s: damaged or cut ELF file: its %s headers at offset %ju do not fit",
                elf->path, what, (uintmax_t)table->offset);
}

static const char *string_at(const struct elf_section *table, uint64_t offset)
{
    const bool sound = table->data && offset < table->size && table->data[table->size - 1] == '\0';
    return sound ? (const char *)table->data + offset : "";
}

static void find_build_id(struct elf_file *elf, struct cursor notes)
{
    while (elf->build_id == NULL && cursor_left(&notes) > 0) {
        const uint64_t name_size = cursor_u32(&notes);
        const uint64_t size = cursor_u32(&notes);
        const uint32_t type = cursor_u32(&notes);
        const uint8_t *name = cursor_bytes(&notes, (name_size + 3) / 4 * 4);
        const uint8_t *value = cursor_bytes(&notes, size);
        if (notes.overrun)
            return;
        if (type == NT_GNU_BUILD_ID && name_size == 4 && memcmp(name, "GNU", 4) == 0) {
            elf->build_id = value;
            elf->build_id_size = (uint32_t)size;
        }
        cursor_bytes(&notes, -size % 4);
    }
}

/* Also yields the offsets of the section's name and of its bytes. */
static struct elf_section read_section(const struct elf_file *elf, struct cursor entry,
                                       uint32_t *name, uint64_t *offset)
{
    struct elf_section section = {.name = ""};
    *name = cursor_u32(&entry);
    section.type = cursor_u32(&entry);
    section.flags = cursor_unsigned(&entry, elf->pointer_size);
    section.address = cursor_unsigned(&entry, elf->pointer_size);
    *offset = cursor_unsigned(&entry, elf->pointer_size);
    section.size = cursor_unsigned(&entry, elf->pointer_size);
    section.link = cursor_u32(&entry);
    if (section.type != SHT_NOBITS && section.type != SHT_NULL && holds(elf, *offset, section.size))
        section.data = elf->data + *offset;
    return section;
}

static bool read_sections(struct elf_file *elf, struct header_table table, uint32_t names_index,
                          struct error *error)
{
    uint32_t name;
    uint64_t offset;
    /* Numbers too large for the file's header are in the first section's. */
    const struct elf_section first =
        read_section(elf, entry_cursor(elf, &table, 0), &name, &offset);
    if (table.count == 0 && table.offset != 0)
        table.count = first.size;
    if (names_index == SHN_XINDEX)
        names_index = first.link;
    if (!check_table(elf, &table, elf->pointer_size == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr),
                     "section", error))
        return false;

    const struct elf_section names =
        read_section(elf, entry_cursor(elf, &table, names_index), &name, &offset);
    for (uint64_t i = 0; i < table.count; i++) {
        struct elf_section section =
            read_section(elf, entry_cursor(elf, &table, i), &name, &offset);
        if (section.data == NULL && section.type != SHT_NOBITS && section.type != SHT_NULL)
            return fail(error,
                        "%s: damaged or cut ELF file: section %ju at offset %ju does not fit",
                        elf->path, (uintmax_t)i, (uintmax_t)offset);
        section.name = string_at(&names, name);
        VECTOR_PUSH(elf->sections, section);
        if (section.type == SHT_NOTE)
            find_build_id(elf, elf_cursor(elf, &section));
        if ((section.flags & SHF_EXECINSTR) && section.address + section.size > elf->text_high)
            elf->text_high = section.address + section.size;
    }
    return true;
}

static bool read_segments(struct elf_file *elf, const struct header_table *table,
                          struct error *error)
{
    const size_t word = elf->pointer_size;
    if (!check_table(elf, table, word == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr), "program",
                     error))
        return false;
    bool loaded = false;
    for (uint64_t i = 0; i < table->count; i++) {
        struct cursor entry = entry_cursor(elf, table, i);
        const uint32_t type = cursor_u32(&entry);
        cursor_bytes(&entry, word - 4); /* the flags, in a 64-bit file */
        const uint64_t offset = cursor_unsigned(&entry, word);
        const uint64_t address = cursor_unsigned(&entry, word);
        cursor_bytes(&entry, word);
        const uint64_t size = cursor_unsigned(&entry, word);
        if (type == PT_NOTE)
            find_build_id(elf, cursor_at(elf, offset, size));
        if (type == PT_LOAD && !loaded)
            elf->text_low = address;
        loaded |= type == PT_LOAD;
    }
    return true;
}

static bool read_headers(struct elf_file *elf, struct error *error)
{
    if (elf->size < EI_NIDENT || memcmp(elf->data, ELFMAG, SELFMAG) != 0)
        return fail(error, "%s: not an ELF file", elf->path);
    const uint8_t class = elf->data[EI_CLASS];
    const uint8_t order = elf->data[EI_DATA];
    if ((class != ELFCLASS32 && class != ELFCLASS64) ||
        (order != ELFDATA2LSB && order != ELFDATA2MSB))
        return fail(error, "%s: damaged ELF file: unknown class or byte order at offset %d",
                    elf->path, EI_CLASS);
    elf->pointer_size = class == ELFCLASS64 ? 8 : 4;
    elf->big_endian = order == ELFDATA2MSB;

    struct cursor header = cursor_at(elf, EI_NIDENT, elf->size - EI_NIDENT);
    struct header_table segments;
    struct header_table sections;
    elf->type = cursor_u16(&header);
    elf->machine = cursor_u16(&header);
    cursor_bytes(&header, 4 + (size_t)elf->pointer_size); /* version, entry point */
    segments.offset = cursor_unsigned(&header, elf->pointer_size);
    sections.offset = cursor_unsigned(&header, elf->pointer_size);
    cursor_bytes(&header, 4 + 2); /* flags, header size */
    segments.entry_size = cursor_u16(&header);
    segments.count = cursor_u16(&header);
    sections.entry_size = cursor_u16(&header);
    sections.count = cursor_u16(&header);
    const uint32_t names_index = cursor_u16(&header);
    if (header.overrun)
        return fail(error, "%s: cut ELF file: it ends at offset %zu, inside its header", elf->path,
                    elf->size);
    return read_sections(elf, sections, names_index, error) && read_segments(elf, &segments, error);
}

struct elf_file *elf_from_memory(const char *path, const uint8_t *data, size_t size,
                                 struct error *error)
{
    struct elf_file *elf = NEW_ARRAY(struct elf_file, 1);
    *elf = (struct elf_file){.path = string_copy(path), .data = data, .size = size};
    if (read_headers(elf, error))
        return elf;
    elf_close(elf);
    return NULL;
}

static void *map_file(const char *path, struct stat *status, struct error *error)
{
    /* A recording may name any path, and merely opening a device or a pipe has effects. */
    if (stat(path, status) == 0 && (!S_ISREG(status->st_mode) || status->st_size == 0)) {
        fail(error, "%s: %s", path, S_ISREG(status->st_mode) ? "empty file" : "not a regular file");
        return NULL;
    }
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    void *data = MAP_FAILED;
    if (descriptor >= 0 && fstat(descriptor, status) == 0)
        data = mmap(NULL, (size_t)status->st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        fail(error, "%s: %s", path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return data == MAP_FAILED ? NULL : data;
}

struct elf_file *elf_open(const char *path, struct error *error)
{
    struct stat status;
    void *data = map_file(path, &status, error);
    if (data == NULL)
        return NULL;
    struct elf_file *elf = elf_from_memory(path, data, (size_t)status.st_size, error);
    if (elf == NULL) {
        munmap(data, (size_t)status.st_size);
        return NULL;
    }
    elf->mapped = true;
    elf->mtime_ns = status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec;
    return elf;
}

void elf_close(struct elf_file *elf)
{
    if (elf == NULL)
        return;
    if (elf->mapped)
        munmap((void *)elf->data, elf->size);
    VECTOR_FREE(elf->sections);
    free(elf->path);
    free(elf);
}

const struct elf_section *elf_section_named(const struct elf_file *elf, const char *name)
{
    VECTOR_EACH (section, elf->sections)
        if (section->data != NULL && strcmp(section->name, name) == 0)
            return section;
    return NULL;
}

const struct elf_section *elf_section_typed(const struct elf_file *elf, uint32_t type)
{
    VECTOR_EACH (section, elf->sections)
        if (section->data != NULL && section->type == type)
            return section;
    return NULL;
}

bool elf_has_debug_info(const struct elf_file *elf)
{
    return elf != NULL && (elf_section_named(elf, ".debug_info") != NULL ||
                           elf_section_named(elf, ".zdebug_info") != NULL);
}

struct cursor elf_cursor(const struct elf_file *elf, const struct elf_section *section)
{
    if (section == NULL || section->data == NULL)
        return cursor_at(elf, 0, 0);
    return cursor_at(elf, (uint64_t)(section->data - elf->data), section->size);
}

const uint8_t *elf_code(const struct elf_file *elf, uint64_t address, uint64_t size)
{
    VECTOR_EACH (section, elf->sections) {
        const uint64_t offset = address - section->address;
        if ((section->flags & SHF_EXECINSTR) && section->data != NULL && offset < section->size &&
            size <= section->size - offset)
            return section->data + offset;
    }
    return NULL;
}

bool elf_symbol(const struct elf_file *elf, const struct elf_section *table, uint64_t index,
                struct elf_symbol *symbol)
{
    const bool wide = elf->pointer_size == 8;
    const size_t entry_size = wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    if (table->data == NULL || index >= table->size / entry_size ||
        table->link >= elf->sections.count)
        return false;
    struct cursor entry = elf_cursor(elf, table);
    entry.offset = index * entry_size;
    symbol->name = string_at(&elf->sections.items[table->link], cursor_u32(&entry));
    if (!wide) {
        symbol->value = cursor_u32(&entry);
        symbol->size = cursor_u32(&entry);
    }
    const uint8_t info = cursor_u8(&entry);
    symbol->type = ELF64_ST_TYPE(info);
    symbol->binding = ELF64_ST_BIND(info);
    symbol->visibility = ELF64_ST_VISIBILITY(cursor_u8(&entry));
    symbol->section = cursor_u16(&entry);
    if (wide) {
        symbol->value = cursor_u64(&entry);
        symbol->size = cursor_u64(&entry);
    }
    return true;
}
