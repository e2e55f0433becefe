/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Opens an ELF file with libelf, and checks once that its sections lie inside it. */
#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/memory.h"
#include "support/text.h"

static bool does_not_fit(const struct elf_file *elf, const char *what, uint64_t offset,
                         struct error *error)
{
    return fail(error, "%s: damaged or cut ELF file: its %s headers at offset %ju do not fit",
                elf->path, what, (uintmax_t)offset);
}

static bool read_sections(struct elf_file *elf, const GElf_Ehdr *file_header, struct error *error)
{
    size_t count;
    size_t names = SHN_UNDEF;
    /* libelf reports no sections, rather than an error, where their headers are cut off. */
    if (elf_getshdrnum(elf->handle, &count) != 0 || (count == 0 && file_header->e_shnum != 0))
        return does_not_fit(elf, "section", file_header->e_shoff, error);
    elf_getshdrstrndx(elf->handle, &names);
    for (size_t i = 0; i < count; i++) {
        GElf_Shdr header;
        Elf_Scn *handle = elf_getscn(elf->handle, i);
        if (gelf_getshdr(handle, &header) == NULL)
            return does_not_fit(elf, "section", file_header->e_shoff, error);
        const bool has_bytes = header.sh_type != SHT_NOBITS && header.sh_type != SHT_NULL;
        if (has_bytes &&
            (header.sh_offset > elf->size || header.sh_size > elf->size - header.sh_offset))
            return fail(error,
                        "%s: damaged or cut ELF file: section %zu at offset %ju does not fit",
                        elf->path, i, (uintmax_t)header.sh_offset);
        const char *name = elf_strptr(elf->handle, names, header.sh_name);
        VECTOR_PUSH(elf->sections, {.handle = handle,
                                    .name = name != NULL ? name : "",
                                    .data = has_bytes ? elf->data + header.sh_offset : NULL,
                                    .address = header.sh_addr,
                                    .size = header.sh_size,
                                    .flags = header.sh_flags,
                                    .type = header.sh_type,
                                    .link = header.sh_link});
        if ((header.sh_flags & SHF_EXECINSTR) && header.sh_addr + header.sh_size > elf->text_high)
            elf->text_high = header.sh_addr + header.sh_size;
    }
    return true;
}

static bool read_segments(struct elf_file *elf, const GElf_Ehdr *file_header, struct error *error)
{
    for (int i = 0; i < file_header->e_phnum; i++) {
        GElf_Phdr header;
        if (gelf_getphdr(elf->handle, i, &header) == NULL)
            return does_not_fit(elf, "program", file_header->e_phoff, error);
        if (header.p_type == PT_LOAD) {
            elf->text_low = header.p_vaddr;
            break;
        }
    }
    return true;
}

/* GNU ld does not pad an id that the user chose to a multiple of 4 bytes. libdw refuses such a
 * note, but the runtime has recorded the id. */
static void read_unpadded_build_id(struct elf_file *elf)
{
    struct cursor note = elf_cursor(elf, elf_section_named(elf, ".note.gnu.build-id"));
    const uint32_t name_size = cursor_u32(&note), size = cursor_u32(&note);
    const uint32_t type = cursor_u32(&note);
    cursor_bytes(&note, sizeof ELF_NOTE_GNU);
    const uint8_t *id = cursor_bytes(&note, size);
    if (note.overrun || name_size != sizeof ELF_NOTE_GNU || type != NT_GNU_BUILD_ID || size == 0)
        return;
    elf->build_id = id;
    elf->build_id_size = size;
}

static bool read_headers(struct elf_file *elf, struct error *error)
{
    GElf_Ehdr header;
    if (elf->handle == NULL)
        return fail(error, "%s: damaged or cut ELF file: %s", elf->path, elf_errmsg(-1));
    elf->data = (const uint8_t *)elf_rawfile(elf->handle, &elf->size);
    if (elf->data == NULL)
        return fail(error, "%s: %s", elf->path, elf_errmsg(-1));
    if (elf->size < SELFMAG || memcmp(elf->data, ELFMAG, SELFMAG) != 0)
        return fail(error, "%s: not an ELF file", elf->path);
    if (gelf_getehdr(elf->handle, &header) == NULL)
        return fail(error, "%s: damaged or cut ELF file: no valid header at offset 0", elf->path);
    elf->type = header.e_type;
    elf->machine = header.e_machine;
    elf->entry = header.e_entry;
    elf->pointer_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    elf->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
    if (!read_sections(elf, &header, error) || !read_segments(elf, &header, error))
        return false;
    const void *build_id;
    const ssize_t size = dwelf_elf_gnu_build_id(elf->handle, &build_id);
    elf->build_id = size > 0 ? build_id : NULL;
    elf->build_id_size = size > 0 ? (uint32_t)size : 0;
    if (size <= 0)
        read_unpadded_build_id(elf);
    return true;
}

static struct elf_file *adopt(const char *path, Elf *handle, struct error *error)
{
    struct elf_file *elf = NEW_ARRAY(struct elf_file, 1);
    *elf = (struct elf_file){.path = string_copy(path), .handle = handle};
    if (read_headers(elf, error))
        return elf;
    elf_close(elf);
    return NULL;
}

struct elf_file *elf_from_memory(const char *path, const uint8_t *data, size_t size,
                                 struct error *error)
{
    /* libelf takes the memory to be writable and aligned. */
    char *copy = memcpy(NEW_ARRAY(char, size), data, size);
    elf_version(EV_CURRENT);
    struct elf_file *elf = adopt(path, elf_memory(copy, size), error);
    if (elf != NULL)
        elf->copy = copy;
    else
        free(copy);
    return elf;
}

/* -1, with an error, for anything but a regular file that has some bytes. */
static int open_regular(const char *path, struct stat *status, struct error *error)
{
    /* A recording may name any path, and merely opening a device or a pipe has effects. */
    if (stat(path, status) == 0 && (!S_ISREG(status->st_mode) || status->st_size == 0)) {
        fail(error, "%s: %s", path, S_ISREG(status->st_mode) ? "empty file" : "not a regular file");
        return -1;
    }
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor >= 0 && fstat(descriptor, status) == 0)
        return descriptor;
    fail(error, "%s: %s", path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

static int64_t mtime_ns(const struct stat *status)
{
    return status->st_mtim.tv_sec * INT64_C(1000000000) + status->st_mtim.tv_nsec;
}

struct elf_file *elf_open(const char *path, struct error *error)
{
    struct stat status;
    const int descriptor = open_regular(path, &status, error);
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    struct elf_file *elf = adopt(path, elf_begin(descriptor, ELF_C_READ_MMAP, NULL), error);
    if (elf != NULL) {
        elf->mtime_ns = mtime_ns(&status);
        /* A sum of many runs can have more modules than a process may have descriptors. */
        elf_cntl(elf->handle, ELF_C_FDDONE);
    }
    close(descriptor);
    return elf;
}

int elf_reopen(const struct elf_file *elf)
{
    struct stat status;
    struct error ignored;
    const int descriptor = elf->copy == NULL ? open_regular(elf->path, &status, &ignored) : -1;
    if (descriptor < 0 ||
        ((uint64_t)status.st_size == elf->size && mtime_ns(&status) == elf->mtime_ns))
        return descriptor;
    close(descriptor);
    return -1;
}

void elf_close(struct elf_file *elf)
{
    if (elf == NULL)
        return;
    elf_end(elf->handle);
    VECTOR_FREE(elf->sections);
    free(elf->copy);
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
        return (struct cursor){0};
    return (struct cursor){
        .data = section->data, .size = section->size, .big_endian = elf->big_endian};
}

const struct elf_section *elf_code_section(const struct elf_file *elf, uint64_t address,
                                           uint64_t size)
{
    VECTOR_EACH (section, elf->sections) {
        const uint64_t offset = address - section->address;
        if ((section->flags & SHF_EXECINSTR) && section->data != NULL && offset < section->size &&
            size <= section->size - offset)
            return section;
    }
    return NULL;
}

const uint8_t *elf_code(const struct elf_file *elf, uint64_t address, uint64_t size)
{
    const struct elf_section *section = elf_code_section(elf, address, size);
    return section != NULL ? section->data + (address - section->address) : NULL;
}

bool elf_section_is_plt(const struct elf_section *section)
{
    return section->data != NULL && (section->flags & SHF_EXECINSTR) &&
           (text_starts_with(section->name, ".plt") || strcmp(section->name, ".iplt") == 0);
}

bool elf_is_in_plt(const struct elf_file *elf, uint64_t address)
{
    const struct elf_section *section = elf_code_section(elf, address, 1);
    return section != NULL && elf_section_is_plt(section);
}

bool elf_symbol(const struct elf_file *elf, const struct elf_section *table, uint64_t index,
                struct elf_symbol *symbol)
{
    GElf_Sym entry;
    if (index > INT32_MAX ||
        gelf_getsym(elf_getdata(table->handle, NULL), (int)index, &entry) == NULL)
        return false;
    const char *name = elf_strptr(elf->handle, table->link, entry.st_name);
    *symbol = (struct elf_symbol){.name = name != NULL ? name : "",
                                  .value = entry.st_value,
                                  .size = entry.st_size,
                                  .section = entry.st_shndx,
                                  .type = GELF_ST_TYPE(entry.st_info),
                                  .binding = GELF_ST_BIND(entry.st_info),
                                  .visibility = GELF_ST_VISIBILITY(entry.st_other)};
    return true;
}
