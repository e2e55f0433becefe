/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Asks libbfd about addresses. */
#include "symbols/debug_info.h"

#include <bfd.h>
#include <stdarg.h>

#include "support/memory.h"

enum { INLINE_DEPTH_MAX = 256 };

struct debug_info {
    bfd *file;
    VECTOR(struct source_frame) frames;
};

/* libbfd would print a line for each form that it does not know, and then carry on without. */
static void ignore_complaint(const char *format, va_list arguments)
{
    (void)format;
    (void)arguments;
}

struct debug_info *debug_info_open(const char *path)
{
    static bool started;
    if (!started) {
        bfd_init();
        bfd_set_error_handler(ignore_complaint);
        started = true;
    }
    bfd *file = bfd_openr(path, NULL);
    if (file == NULL)
        return NULL;
    file->flags |= BFD_DECOMPRESS;
    if (!bfd_check_format(file, bfd_object)) {
        bfd_close(file);
        return NULL;
    }
    struct debug_info *info = NEW_ARRAY(struct debug_info, 1);
    info->file = file;
    return info;
}

void debug_info_close(struct debug_info *info)
{
    if (info == NULL)
        return;
    bfd_close(info->file);
    VECTOR_FREE(info->frames);
    free(info);
}

static asection *code_section(const struct debug_info *info, uint64_t address)
{
    for (asection *section = info->file->sections; section != NULL; section = section->next)
        if ((section->flags & SEC_CODE) && address - section->vma < section->size)
            return section;
    return NULL;
}

struct source_frames debug_info_at(struct debug_info *info, uint64_t address)
{
    asection *section = code_section(info, address);
    struct source_frame frame = {0};
    bool found =
        section != NULL && bfd_find_nearest_line(info->file, section, NULL, address - section->vma,
                                                 &frame.path, &frame.function, &frame.line);
    info->frames.count = 0;
    while (found && info->frames.count < INLINE_DEPTH_MAX) {
        VECTOR_PUSH(info->frames, frame);
        found = bfd_find_inliner_info(info->file, &frame.path, &frame.function, &frame.line);
    }
    return (struct source_frames){info->frames.items, info->frames.count};
}

struct cursor debug_info_section(struct debug_info *info, const char *name)
{
    asection *section = bfd_get_section_by_name(info->file, name);
    bfd_byte *data = NULL;
    if (section == NULL || !(section->flags & SEC_HAS_CONTENTS) ||
        !bfd_malloc_and_get_section(info->file, section, &data) || data == NULL)
        return (struct cursor){0};
    return (struct cursor){
        .data = data, .size = section->size, .big_endian = bfd_big_endian(info->file)};
}
