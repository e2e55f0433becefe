/* SPDX-License-Identifier: MIT */
/* Decides whether the offbeat timer can do this process no harm: see sample/offbeat.h. Whatever
 * is in doubt counts against the timer. Context: signal, unless stated. */
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/glob.h"
#include "base/text.h"
#include "host/call_instructions.h"
#include "host/harmless_imports.h"
#include "host/relay.h"
#include "plan/dynamic.h"
#include "sample/offbeat.h"

/* The thread is held up while these are looked through. */
#define MOST_CODE (8 * MB)
#define MOST_MOUNTS_TEXT (256 * KB)
enum { MOST_DESCRIPTORS = 1024 };

struct libraries {
    const struct link_map *own, *libc;
};

/* The last module that was loaded before this library's constructor ran. */
static const struct link_map *last_initial;

static bool is_named(const struct link_map *module, const char *pattern)
{
    return glob_matches(pattern, text_base_name(module->l_name));
}

static bool find_segments(const struct link_map *module, struct plan_module *segments)
{
    if (module->l_prev == NULL) {
        *segments = (struct plan_module){module->l_addr, (const void *)getauxval(AT_PHDR),
                                         getauxval(AT_PHNUM)};
        return true;
    }
    struct dl_find_object found;
    if (_dl_find_object(module->l_ld, &found) != 0)
        return false;
    const Elf64_Ehdr *const header = found.dlfo_map_start;
    *segments = (struct plan_module){
        module->l_addr, (const void *)((uintptr_t)header + header->e_phoff), header->e_phnum};
    return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) <= system_page_size;
}

static bool names_only_harmless(const struct dynamic *dynamic, struct dynamic_relocations table,
                                const struct libraries *libraries)
{
    for (size_t i = 0; i < table.count; i++) {
        const Elf64_Sym *const symbol = dynamic_symbol(dynamic, &table.items[i]);
        if (symbol != NULL && symbol->st_shndx == SHN_UNDEF &&
            !import_is_harmless(dynamic_name(dynamic, symbol), libraries->libc, libraries->own))
            return false;
    }
    return true;
}

static bool has_harmless_imports(const struct plan_module *segments,
                                 const struct libraries *libraries)
{
    struct dynamic dynamic;
    return dynamic_open(segments, &dynamic) &&
           names_only_harmless(&dynamic, dynamic.plt, libraries) &&
           names_only_harmless(&dynamic, dynamic.other, libraries);
}

static bool has_harmless_code(const struct plan_module *segments, size_t *budget)
{
    for (size_t i = 0; i < segments->header_count; i++) {
        const Elf64_Phdr *const segment = &segments->headers[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        if ((segment->p_flags & (PF_R | PF_W)) != PF_R || segment->p_filesz > *budget ||
            code_may_call_kernel(segments->bias + segment->p_vaddr, segment->p_filesz))
            return false;
        *budget -= segment->p_filesz;
    }
    return true;
}

/* Our wrappers stand in front of libc, or nothing would be recorded. */
static bool find_libraries(struct libraries *libraries)
{
    struct dl_find_object own, libc;
    if (_dl_find_object((void *)find_libraries, &own) != 0 ||
        _dl_find_object((void *)getauxval, &libc) != 0)
        return false;
    *libraries = (struct libraries){own.dlfo_link_map, libc.dlfo_link_map};
    return is_named(libraries->libc, "libc.so.6");
}

static const struct link_map *next_initial(const struct link_map *module)
{
    return module != last_initial ? module->l_next : NULL;
}

/* The list is read without the loader's lock, so only as far as the modules that stay. One of the
 * program's that can load others ends the walk, and comes before them. Any later module is then a
 * helper of libc's or of a known library's, such as libgcc_s or a character set's converter. */
static bool modules_are_harmless(void)
{
    struct libraries libraries;
    if (!find_libraries(&libraries))
        return false;
    const struct link_map *module = libraries.own;
    while (module->l_prev != NULL)
        module = module->l_prev;
    for (size_t budget = MOST_CODE; module != NULL; module = next_initial(module)) {
        if (module == libraries.own || module == libraries.libc || is_named(module, "ld-linux-*") ||
            is_named(module, "linux-vdso.*") ||
            library_is_known_harmless(text_base_name(module->l_name)))
            continue;
        struct plan_module segments;
        if (!find_segments(module, &segments) || !has_harmless_imports(&segments, &libraries) ||
            !has_harmless_code(&segments, &budget))
            return false;
    }
    return true;
}

/* On these, a signal can make open, stat or read fail in spite of SA_RESTART. The exceptions are
 * what desktops and containers mount for their own purposes. */
static bool is_interruptible_type(const char *type)
{
    static const char *const exceptions[] = {"fusectl ", "fuse.gvfsd-fuse ", "fuse.portal ",
                                             "fuse.lxcfs "};
    static const char *const types[] = {"fuse",   "cifs",   "smb",   "9p",   "ceph",
                                        "lustre", "beegfs", "gpfs",  "afs",  "coda",
                                        "vboxsf", "gfs2",   "ocfs2", "pvfs2"};
    for (size_t i = 0; i < LENGTH_OF(exceptions); i++)
        if (text_after(type, exceptions[i]) != NULL)
            return false;
    for (size_t i = 0; i < LENGTH_OF(types); i++)
        if (text_after(type, types[i]) != NULL)
            return true;
    return false;
}

/* The text of `line` after its next `separator`, or its end. */
static const char *past(const char *line, char separator)
{
    const char *const found = text_find(line, separator);
    return found + (*found != '\0');
}

/* Each line has the source, the mount point and the type, with spaces between them. */
static bool mounts_are_harmless(void)
{
    char *const text = system_map(MOST_MOUNTS_TEXT);
    if (text == NULL)
        return false;
    const size_t length = system_read_file("/proc/thread-self/mounts", text, MOST_MOUNTS_TEXT);
    bool harmless = length != 0 && length < MOST_MOUNTS_TEXT - 1;
    for (const char *line = text; harmless && *line != '\0'; line = past(line, '\n'))
        harmless = !is_interruptible_type(past(past(line, ' '), ' '));
    system_unmap(text, MOST_MOUNTS_TEXT);
    return harmless;
}

/* A bound on the numbers of the open descriptors, or UINT64_MAX. */
static uint64_t descriptor_limit(void)
{
    char status[KB];
    system_read_file("/proc/thread-self/status", status, sizeof status);
    uint64_t limit = 0;
    for (const char *line = status; *line != '\0'; line = past(line, '\n')) {
        const char *number = text_after(line, "FDSize:\t");
        if (number != NULL && text_read_number(&number, 10, &limit))
            return limit;
    }
    return UINT64_MAX;
}

/* stdio reads and writes past our wrappers, and on a socket with a time-out the kernel does not
 * restart that. The program cannot set a time-out or receive a socket, but may have inherited one.
 * Asking for the time-out would take a system call that a filter might not allow. */
static bool has_no_socket(void)
{
    const uint64_t limit = descriptor_limit();
    if (limit > MOST_DESCRIPTORS)
        return false;
    for (uint64_t fd = 0; fd < limit; fd++) {
        struct stat file = {0};
        SYSTEM(newfstatat, fd, "", &file, AT_EMPTY_PATH);
        if (S_ISSOCK(file.st_mode))
            return false;
    }
    return true;
}

static bool is_safe(void)
{
    if (!modules_are_harmless() || !mounts_are_harmless() || !has_no_socket())
        return false;
    offbeat_announce();
    return relay_catch_up();
}

/* Runs once, inside dl_iterate_phdr, which keeps the list from changing. Context: normal. */
static int note_last_module(struct dl_phdr_info *first, size_t size, void *own)
{
    (void)first, (void)size;
    for (const struct link_map *module = own; module != NULL; module = module->l_next)
        last_initial = module;
    return 1;
}

/* An OpenMP runtime would load such a tool at any time. Context: normal. */
__attribute__((constructor)) static void offer_judgement(void)
{
    struct dl_find_object own;
    if (getenv("OMP_TOOL_LIBRARIES") != NULL || _dl_find_object((void *)offer_judgement, &own) != 0)
        return;
    dl_iterate_phdr(note_last_module, own.dlfo_link_map);
    offbeat_set_judge(is_safe);
}
