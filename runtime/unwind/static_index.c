/* SPDX-License-Identifier: MIT */
/* Finds .eh_frame through the executable's section headers, and sorts its entries.
 * Context: normal. */
#include "unwind/static_index.h"

#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

/* A length, the distance to the common entry, and two addresses of at least two bytes. */
enum { ENTRY_SIZE_MIN = 12 };

static bool read_at(int file, uint64_t offset, void *to, size_t size)
{
    return pread(file, to, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(int file, const Elf64_Ehdr *header, unsigned number, Elf64_Shdr *section)
{
    return read_at(file, header->e_shoff + number * sizeof *section, section, sizeof *section);
}

static bool find_section_in_file(int file, uintptr_t load_bias, struct address_range *range)
{
    static const char wanted[] = ".eh_frame";
    Elf64_Ehdr header;
    Elf64_Shdr names;
    Elf64_Shdr section;
    if (!read_at(file, 0, &header, sizeof header) ||
        load_bias + header.e_entry != getauxval(AT_ENTRY) ||
        !read_section(file, &header, header.e_shstrndx, &names))
        return false;
    for (unsigned i = 0; i < header.e_shnum && read_section(file, &header, i, &section); i++) {
        char name[sizeof wanted];
        if (read_at(file, names.sh_offset + section.sh_name, name, sizeof name) &&
            memcmp(name, wanted, sizeof name) == 0) {
            *range = (struct address_range){load_bias + section.sh_addr, section.sh_size};
            return true;
        }
    }
    return false;
}

static bool is_loaded(const struct dl_phdr_info *module, struct address_range range)
{
    for (unsigned i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        uintptr_t offset = range.start - (module->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R && offset < segment->p_filesz &&
            range.size <= segment->p_filesz - offset)
            return true;
    }
    return false;
}

static bool find_section(const struct dl_phdr_info *executable, const char *path,
                         struct address_range *range)
{
    int file = path != NULL ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    bool found = find_section_in_file(file, executable->dlpi_addr, range);
    close(file);
    return found && is_loaded(executable, *range);
}

static uint32_t collect_rows(struct address_range section, struct eh_index_row *rows,
                             size_t capacity)
{
    uint64_t buffer[1];
    struct memory memory;
    memory_open(&memory, buffer, sizeof buffer);
    memory.safe = address_range_in_words(section);

    uint32_t count = 0;
    struct cursor cursor = cursor_open(&memory, section.start, section.size);
    while (cursor_has_more(&cursor) && count < capacity) {
        uintptr_t record = cursor.at;
        struct eh_entry entry;
        if (eh_entry_parse(&memory, record, &entry) && entry.code.size > 0)
            rows[count++] = (struct eh_index_row){(int32_t)(entry.code.start - section.start),
                                                  (int32_t)(record - section.start)};
        cursor_skip(&cursor, cursor_unsigned(&cursor, 4));
    }
    return count;
}

static void sift_down(struct eh_index_row *rows, size_t count, size_t parent)
{
    struct eh_index_row row = rows[parent];
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count && rows[child + 1].function > rows[child].function)
            child++;
        if (rows[child].function <= row.function)
            break;
        rows[parent] = rows[child];
    }
    rows[parent] = row;
}

/* Heapsort, because qsort may call the program's malloc before that is ready. */
static void sort_rows(struct eh_index_row *rows, size_t count)
{
    for (size_t parent = count / 2; parent-- > 0;)
        sift_down(rows, count, parent);
    while (count > 1) {
        struct eh_index_row largest = rows[0];
        rows[0] = rows[--count];
        rows[count] = largest;
        sift_down(rows, count, 0);
    }
}

bool static_index_build(const struct dl_phdr_info *executable, struct address_range *section,
                        struct eh_index *index)
{
    if (!find_section(executable, "/proc/self/exe", section) &&
        !find_section(executable, (const char *)getauxval(AT_EXECFN), section))
        return false;
    size_t capacity = section->size / ENTRY_SIZE_MIN;
    struct eh_index_row *rows = mmap(NULL, capacity * sizeof *rows, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (rows == MAP_FAILED)
        return false;
    *index =
        (struct eh_index){section->start, (uintptr_t)rows, collect_rows(*section, rows, capacity)};
    sort_rows(rows, index->count);
    return true;
}
