/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Takes inlined calls and compressed sections from libbfd, and lines from the line table. */
#include "symbols/debug_info.h"

#include <bfd.h>
#include <stdarg.h>
#include <stdio.h>

#include "support/memory.h"

enum { INLINE_DEPTH_MAX = 256 };

struct debug_info {
    const struct elf_file *elf;
    bfd *file;
    bool file_tried, lines_read, entries_loaded;
    struct dwarf_sections sections;
    VECTOR(void *) uncompressed;
    struct line_table lines;
    VECTOR(struct source_frame) frames;
};

/* libbfd would print a line for each form that it does not know, and then carry on without. */
static void ignore_complaint(const char *format, va_list arguments)
{
    (void)format;
    (void)arguments;
}

/* While it tries formats, libbfd 2.40 ignores the handler and prints the file's names unescaped. */
static bool check_format_quietly(bfd *file)
{
    FILE *const usual = stderr;
    FILE *const discard = fopencookie(NULL, "w", (cookie_io_functions_t){0});
    stderr = discard != NULL ? discard : usual;
    const bool known = bfd_check_format(file, bfd_object);
    stderr = usual;
    if (discard != NULL)
        fclose(discard);
    return known;
}

/* NULL if libbfd cannot read the file. */
static bfd *bfd_of(struct debug_info *info)
{
    if (info->file_tried)
        return info->file;
    info->file_tried = true;
    bfd_init();
    bfd_set_error_handler(ignore_complaint);
    bfd *file = bfd_openr(info->elf->path, NULL);
    if (file == NULL)
        return NULL;
    file->flags |= BFD_DECOMPRESS;
    if (check_format_quietly(file))
        info->file = file;
    else
        bfd_close(file);
    return info->file;
}

static struct cursor load_section(struct debug_info *info, const char *name)
{
    const struct elf_section *plain = elf_section_named(info->elf, name);
    if (plain != NULL && !(plain->flags & SHF_COMPRESSED))
        return elf_cursor(info->elf, plain);
    char *old_name = string_format(".z%s", name + 1);
    const struct elf_section *packed = plain ? plain : elf_section_named(info->elf, old_name);
    free(old_name);
    asection *section =
        packed != NULL && bfd_of(info) ? bfd_get_section_by_name(info->file, packed->name) : NULL;
    bfd_byte *data = NULL;
    if (section == NULL || !bfd_malloc_and_get_section(info->file, section, &data) || data == NULL)
        return (struct cursor){0};
    VECTOR_PUSH(info->uncompressed, data);
    return (struct cursor){
        .data = data, .size = section->size, .big_endian = info->elf->big_endian};
}

struct debug_info *debug_info_open(const struct elf_file *elf)
{
    struct debug_info *info = NEW_ARRAY(struct debug_info, 1);
    info->elf = elf;
    info->sections.strings = load_section(info, ".debug_str");
    info->sections.line_strings = load_section(info, ".debug_line_str");
    return info;
}

void debug_info_close(struct debug_info *info)
{
    if (info == NULL)
        return;
    if (info->file != NULL)
        bfd_close(info->file);
    VECTOR_EACH (data, info->uncompressed)
        free(*data);
    VECTOR_FREE(info->uncompressed);
    VECTOR_FREE(info->frames);
    line_table_free(&info->lines);
    free(info);
}

const struct dwarf_sections *debug_info_sections(struct debug_info *info)
{
    if (!info->entries_loaded) {
        info->sections.info = load_section(info, ".debug_info");
        info->sections.abbreviations = load_section(info, ".debug_abbrev");
        info->sections.string_offsets = load_section(info, ".debug_str_offsets");
        info->sections.addresses = load_section(info, ".debug_addr");
    }
    info->entries_loaded = true;
    return &info->sections;
}

static struct line_table *lines_of(struct debug_info *info)
{
    if (!info->lines_read) {
        info->sections.lines = load_section(info, ".debug_line");
        line_table_read(&info->lines, &info->sections);
        if (info->lines.needs_directories)
            line_table_read_directories(&info->lines, debug_info_sections(info));
    }
    info->lines_read = true;
    return &info->lines;
}

static asection *code_section(bfd *file, uint64_t address)
{
    for (asection *section = file ? file->sections : NULL; section; section = section->next)
        if ((section->flags & SEC_CODE) && address - section->vma < section->size)
            return section;
    return NULL;
}

/* libbfd 2.40 never frees its copy of .debug_rnglists, which LeakSanitizer is told to expect. */
__attribute__((weak)) void __lsan_disable(void);
__attribute__((weak)) void __lsan_enable(void);

static bool find_innermost(struct debug_info *info, uint64_t address, const char **function)
{
    asection *section = code_section(bfd_of(info), address);
    if (section == NULL)
        return false;
    const char *path;
    unsigned line;
    if (__lsan_disable != NULL)
        __lsan_disable();
    const bool found = bfd_find_nearest_line(info->file, section, NULL, address - section->vma,
                                             &path, function, &line);
    if (__lsan_enable != NULL)
        __lsan_enable();
    return found;
}

static void add_inlining(struct debug_info *info, uint64_t address)
{
    if (!find_innermost(info, address, &info->frames.items[0].function))
        return;
    const char *path;
    unsigned line;
    const char *function;
    while (info->frames.count < INLINE_DEPTH_MAX &&
           bfd_find_inliner_info(info->file, &path, &function, &line))
        VECTOR_PUSH(info->frames, {function, {line_table_path(&info->lines, path), line}});
}

struct source_frames debug_info_at(struct debug_info *info, uint64_t address, bool inlines)
{
    info->frames.count = 0;
    VECTOR_PUSH(info->frames, {.at = line_table_find(lines_of(info), address, false)});
    if (inlines && info->frames.items[0].at.path != NULL)
        add_inlining(info, address);
    return (struct source_frames){info->frames.items, info->frames.count};
}

struct source_line debug_info_definition(struct debug_info *info, uint64_t address)
{
    return line_table_find(lines_of(info), address, true);
}

bool debug_info_hides_inlines(const struct debug_info *info)
{
    /* Only split DWARF and clang's DWARF 5 have this section. */
    return elf_section_named(info->elf, ".debug_addr") != NULL;
}
