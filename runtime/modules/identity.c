/* SPDX-License-Identifier: MIT */
/* Finds out which file a loaded module came from. Context: signal, for all. */
#include "modules/identity.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "base/checked_copy.h"
#include "base/mappings.h"
#include "base/system.h"
#include "base/text.h"
#include "record/run.h"

enum { HEADER_LIMIT = 32, NOTES_LIMIT = 1024, FRONT_SIZE = 1024, LARGEST_SEARCH = 256 * MB };

static const struct link_map *executable;
static uintptr_t executable_headers, executable_header_count, vdso;
static const char *executed_name;
static uint64_t prepared_ns;
static const struct link_map **initial;
static size_t initial_count;
/* dlopen appends to the list, so this many, which are ahead of the loader, are never unloaded. */
static size_t lasting_count;

void identity_prepare(void)
{
    prepared_ns = system_clock_ns(CLOCK_REALTIME);
    executable_headers = getauxval(AT_PHDR);
    executable_header_count = getauxval(AT_PHNUM);
    vdso = getauxval(AT_SYSINFO_EHDR);
    executed_name = (const char *)getauxval(AT_EXECFN);

    struct dl_find_object found;
    if (_dl_find_object((void *)getauxval(AT_ENTRY), &found) != 0)
        return;
    executable = found.dlfo_link_map;
    size_t count = 0;
    for (const struct link_map *map = executable; map != NULL; map = map->l_next)
        count++;
    initial = system_keep(count * sizeof(void *));
    for (const struct link_map *map = executable;
         initial != NULL && map != NULL && initial_count < count; map = map->l_next) {
        if (map != executable && map->l_addr != 0 && map->l_addr == getauxval(AT_BASE))
            lasting_count = initial_count;
        initial[initial_count++] = map;
    }
}

size_t identity_initial_count(void)
{
    return initial_count;
}

uintptr_t identity_initial_address(size_t index)
{
    struct link_map map;
    if (initial[index] == executable)
        return getauxval(AT_ENTRY);
    return checked_copy(&map, (uintptr_t)initial[index], sizeof map) ? (uintptr_t)map.l_ld : 0;
}

static bool is_among_first(const struct link_map *map, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (initial[i] == map)
            return true;
    return false;
}

bool identity_is_initial(const struct identity *identity)
{
    return is_among_first(identity->link_map, initial_count);
}

/* One checked copy of a module's first bytes, which usually hold its headers and its notes. */
struct front {
    uintptr_t start;
    size_t size;
    char bytes[FRONT_SIZE];
};

static void read_front(struct front *front, uintptr_t start)
{
    front->start = start;
    front->size = checked_copy(front->bytes, start, sizeof front->bytes) ? sizeof front->bytes : 0;
}

static bool copy_from_module(const struct front *front, void *to, uintptr_t from, size_t size)
{
    const size_t offset = from - front->start;
    if (offset > front->size || size > front->size - offset)
        return checked_copy(to, from, size);
    memcpy(to, front->bytes + offset, size);
    return true;
}

static void read_build_id_note(const struct front *front, const ElfW(Phdr) * segment,
                               struct format_module *module)
{
    _Alignas(ElfW(Nhdr)) char notes[NOTES_LIMIT];
    const size_t size = segment->p_filesz < sizeof notes ? segment->p_filesz : sizeof notes;
    const size_t alignment = segment->p_align == 8 ? 8 : 4;
    if (!copy_from_module(front, notes, module->load_bias + segment->p_vaddr, size))
        return;
    for (size_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *const note = (const void *)(notes + offset);
        const size_t contents = round_up(offset + sizeof *note + note->n_namesz, alignment);
        if (contents + note->n_descsz > size)
            return;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0 &&
            note->n_descsz <= sizeof module->build_id) {
            module->build_id_size = note->n_descsz;
            memcpy(module->build_id, notes + contents, note->n_descsz);
            return;
        }
        offset = round_up(contents + note->n_descsz, alignment);
    }
}

/* Finds the program headers, and the build id. */
static void read_headers(struct identity *identity, const struct link_map *map)
{
    uintptr_t headers = executable_headers;
    size_t count = executable_header_count;
    identity->headers = (struct module_headers){0};
    struct front front;
    read_front(&front, identity->link_map == executable ? headers : identity->start);
    if (identity->link_map != executable) {
        ElfW(Ehdr) elf;
        if (!copy_from_module(&front, &elf, identity->start, sizeof elf) ||
            memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0)
            return;
        headers = identity->start + elf.e_phoff;
        count = elf.e_phnum;
    }
    ElfW(Phdr) segments[HEADER_LIMIT] = {0};
    const size_t copied = count < HEADER_LIMIT ? count : HEADER_LIMIT;
    if (!copy_from_module(&front, segments, headers, copied * sizeof segments[0]))
        return;
    for (const ElfW(Phdr) *segment = segments; segment < segments + copied; segment++) {
        if (segment->p_type == PT_NOTE && identity->module.build_id_size == 0)
            read_build_id_note(&front, segment, &identity->module);
        /* This shows that they are the headers that the loader went by. */
        if (segment->p_type == PT_DYNAMIC && map->l_addr + segment->p_vaddr == (uintptr_t)map->l_ld)
            identity->headers = (struct module_headers){(const ElfW(Phdr) *)headers, count};
    }
}

/* In short pieces, as the page after the string may be missing. */
static bool copy_path(char path[PATH_MAX], uintptr_t from)
{
    for (size_t length = 0; length < PATH_MAX;) {
        size_t piece = MEMORY_SMALLEST_PAGE - (from + length) % MEMORY_SMALLEST_PAGE;
        if (piece > 256)
            piece = 256;
        if (piece > PATH_MAX - length)
            piece = PATH_MAX - length;
        if (!checked_copy(path + length, from + length, piece))
            return false;
        for (const size_t end = length + piece; length < end; length++)
            if (path[length] == '\0')
                return true;
    }
    return false;
}

/* Another thread may be unloading the module, and freeing both. */
static bool copy_map_and_path(struct identity *identity, struct link_map *map)
{
    if (!is_among_first(identity->link_map, lasting_count))
        return checked_copy(map, (uintptr_t)identity->link_map, sizeof *map) &&
               copy_path(identity->path, (uintptr_t)map->l_name);
    *map = *identity->link_map;
    return text_format(identity->path, sizeof identity->path, "%s", map->l_name);
}

/* Fills in the rest of an identity that has its link map and its range. */
static bool describe_load(struct identity *identity)
{
    struct link_map map;
    if (!copy_map_and_path(identity, &map))
        return false;
    identity->stamp = (struct file_stamp){0};
    identity->module = (struct format_module){.load_bias = map.l_addr};
    if (identity->link_map == executable)
        identity->module.flags = FORMAT_MODULE_EXECUTABLE;
    else if (vdso - identity->start < identity->end - identity->start)
        identity->module.flags = FORMAT_MODULE_VDSO;
    read_headers(identity, &map);

    uint64_t hash = text_hash(TEXT_HASH_START, identity->path, strlen(identity->path));
    hash = text_hash(hash, &identity->module, sizeof identity->module);
    identity->fingerprint = text_hash(hash, &identity->end, sizeof identity->end);
    return true;
}

bool identity_read(uintptr_t address, struct identity *identity)
{
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return false;
    identity->start = (uintptr_t)found.dlfo_map_start;
    identity->end = (uintptr_t)found.dlfo_map_end;
    identity->link_map = found.dlfo_link_map;
    return describe_load(identity);
}

/* Sets the range as the loader does, if the module's ELF header is at `start`. */
static bool find_range(struct identity *identity, uintptr_t start)
{
    identity->start = start;
    identity->module = (struct format_module){.load_bias = identity->link_map->l_addr};
    read_headers(identity, identity->link_map);
    for (size_t i = 0; i < identity->headers.count; i++) {
        const ElfW(Phdr) *const segment = &identity->headers.list[i];
        if (segment->p_type == PT_LOAD)
            identity->end = identity->module.load_bias + segment->p_vaddr + segment->p_memsz;
    }
    return identity->headers.list != NULL;
}

bool identity_read_listed(const struct link_map *map, struct identity *identity)
{
    const uintptr_t dynamic = (uintptr_t)map->l_ld;
    /* An executable with gaps has a range for each segment, and its code is the one that counts. */
    if (identity_read(map == executable ? getauxval(AT_ENTRY) : dynamic, identity))
        return identity->link_map == map;
    identity->link_map = map;
    /* A library's first page is at its bias, unless it was linked for a certain address. */
    bool found = find_range(identity, map->l_addr);
    for (uintptr_t page = dynamic - dynamic % system_page_size;
         !found && page >= system_page_size && dynamic - page < LARGEST_SEARCH;
         page -= system_page_size)
        found = find_range(identity, page);
    return found && describe_load(identity);
}

static void note_if_deleted(struct mapped_file *file)
{
    static const char deleted[] = " (deleted)";
    const size_t length = strlen(file->path);
    file->deleted =
        length >= sizeof deleted && strcmp(file->path + length - strlen(deleted), deleted) == 0;
    if (file->deleted)
        file->path[length - strlen(deleted)] = '\0';
}

static bool take_if_holds_address(const struct mapping *mapping, void *pointer)
{
    struct mapped_file *const file = pointer;
    if (file->address < mapping->start || file->address >= mapping->end ||
        mapping->path[0] == '\0' || !text_format(file->path, PATH_MAX, "%s", mapping->path))
        return false;
    file->inode = mapping->inode;
    note_if_deleted(file);
    return true;
}

/* The same for the executable, at half the cost and with no inode. */
static bool find_executable_file(struct mapped_file *file)
{
    /* If the loader was run as a command, the kernel takes that for the executable. */
    if (getauxval(AT_BASE) == 0 ||
        SYSTEM(readlinkat, AT_FDCWD, "/proc/self/exe", file->path, sizeof file->path - 1) <= 0)
        return false;
    note_if_deleted(file);
    return true;
}

bool identity_find_mapped_file(uintptr_t address, struct mapped_file *file)
{
    file->address = address;
    return mappings_visit(take_if_holds_address, file);
}

/* Without /proc, the best guess is that the name was relative to where the program started. */
static void guess_path(struct identity *identity)
{
    char name[PATH_MAX];
    const bool unnamed = identity->path[0] == '\0' && executed_name != NULL;
    text_format(name, sizeof name, "%s", unnamed ? executed_name : identity->path);
    if (name[0] == '/')
        text_format(identity->path, sizeof identity->path, "%s", name);
    else
        text_format(identity->path, sizeof identity->path, "%s/%s", run.start_directory, name);
}

static bool read_status(const char *path, struct stat *status)
{
    return SYSTEM(newfstatat, AT_FDCWD, path, status, 0) == 0;
}

/* 0 if there is no such file. */
static uint64_t status_hash(const char *path)
{
    struct stat status = {0};
    if (!read_status(path, &status))
        return 0;
    const uint64_t facts[] = {status.st_ino, (uint64_t)status.st_size, ns_of(status.st_mtim)};
    return text_hash(TEXT_HASH_START, facts, sizeof facts);
}

/* The list of mappings is slow to read, so it is only asked once the path leads elsewhere. */
bool identity_has_file(const struct identity *identity, const struct file_stamp *stamp)
{
    if (identity->module.build_id_size != 0 || identity->module.flags != 0 ||
        (stamp->status != 0 && status_hash(identity->path) == stamp->status))
        return true;
    struct mapped_file mapped = {0};
    return identity_find_mapped_file(identity->start, &mapped) && mapped.inode == stamp->inode &&
           (mapped.deleted || status_hash(mapped.path) == stamp->status);
}

/* 0 if the file cannot be read. It is mapped, which needs no further kind of system call, and
 * copied with a check, as it may be truncated meanwhile. */
static uint64_t read_checksum(const char *path, uint64_t file_size)
{
    const long fd = SYSTEM(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return 0;
    const long file = SYSTEM(mmap, NULL, file_size, PROT_READ, MAP_PRIVATE, fd, 0);
    SYSTEM(close, fd);
    if (system_failed(file))
        return 0;
    const uint64_t length = file_size < FORMAT_CHECKED_SIZE ? file_size : FORMAT_CHECKED_SIZE;
    const uintptr_t starts[] = {(uintptr_t)file, (uintptr_t)file + file_size - length};
    uint64_t checksum = FORMAT_CHECKSUM_START;
    uint8_t block[4 * KB];
    for (size_t i = 0; i < LENGTH_OF(starts); i++) {
        for (uint64_t done = 0; done < length && checksum != 0; done += sizeof block) {
            const size_t size = length - done < sizeof block ? length - done : sizeof block;
            checksum = checked_copy(block, starts[i] + done, size)
                           ? format_checksum(checksum, block, size)
                           : 0;
        }
    }
    system_unmap((void *)file, file_size);
    return checksum;
}

static void describe_file(struct identity *identity, const struct stat *status)
{
    identity->module.file_size = (uint64_t)status->st_size;
    identity->module.mtime_ns = ns_of(status->st_mtim);
    if (identity->module.build_id_size == 0)
        identity->module.checksum = read_checksum(identity->path, identity->module.file_size);
}

/* A module with no build id is known by its file's size, time and checksum, so they must be those
 * of the file that was loaded. The loader's path may have come to lead to another. */
static void identify_by_mapping(struct identity *identity, const struct mapped_file *mapped)
{
    struct stat loaded = {0}, named = {0};
    if (mapped->deleted || !read_status(mapped->path, &loaded)) {
        identity->module.mtime_ns = mapped->inode; /* tells it from other files that are gone */
        return;
    }
    if (!read_status(identity->path, &named) || named.st_dev != loaded.st_dev ||
        named.st_ino != loaded.st_ino)
        text_format(identity->path, sizeof identity->path, "%s", mapped->path);
    describe_file(identity, &loaded);
}

void identity_locate_file(struct identity *identity)
{
    if (identity->module.flags & FORMAT_MODULE_VDSO)
        return;
    const bool has_build_id = identity->module.build_id_size != 0;
    /* A path such as /proc/self/fd/3 means nothing outside this process. */
    const bool absolute = identity->path[0] == '/' && !text_after(identity->path, "/proc/");
    struct mapped_file mapped = {0};
    const bool found =
        (identity->link_map == executable && has_build_id && find_executable_file(&mapped)) ||
        ((!absolute || !has_build_id) && identity_find_mapped_file(identity->start, &mapped));
    if (!absolute && found)
        text_format(identity->path, sizeof identity->path, "%s", mapped.path);
    else if (!absolute)
        guess_path(identity);
    if (!has_build_id && !mapped.deleted)
        identity->stamp.status = status_hash(found ? mapped.path : identity->path);
    identity->stamp.inode = mapped.inode;

    /* Without /proc, only a file that has not changed since we started is surely the one. */
    struct stat status = {0};
    if (found && !has_build_id)
        identify_by_mapping(identity, &mapped);
    else if (read_status(identity->path, &status) &&
             (has_build_id || ns_of(status.st_ctim) < prepared_ns))
        describe_file(identity, &status);
}
