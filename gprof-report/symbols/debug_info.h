/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Lines and inlined calls from DWARF, through libbfd. */
#ifndef SYMBOLS_DEBUG_INFO_H
#define SYMBOLS_DEBUG_INFO_H

#include "support/cursor.h"
#include "support/vector.h"

struct debug_info;

/* One level of inlining at an address, and the line that it has reached. */
struct source_frame {
    const char *function; /* the linker's name if DWARF has it, else the source's; or NULL */
    const char *path;     /* or NULL */
    uint32_t line;
};

struct source_frames {
    const struct source_frame *items; /* innermost first; the last is the function itself */
    uint32_t count;                   /* 0 where nothing is known */
};

struct debug_info *debug_info_open(const char *path); /* NULL if libbfd cannot read the file */
void debug_info_close(struct debug_info *info);

/* Valid until the next call. */
struct source_frames debug_info_at(struct debug_info *info, uint64_t address);

/* A section's bytes, uncompressed; none if it is missing. The caller frees `data`. */
struct cursor debug_info_section(struct debug_info *info, const char *name);

#endif
