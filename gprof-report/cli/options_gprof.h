/* SPDX-License-Identifier: GPL-3.0-or-later */
/* GNU gprof's options, and ours for the same tables. */
#ifndef CLI_OPTIONS_GPROF_H
#define CLI_OPTIONS_GPROF_H

#include "read/gmon.h"

enum section {
    SECTION_FLAT = 1 << 0,
    SECTION_GRAPH = 1 << 1,
    SECTION_COUNTS = 1 << 2,
    SECTION_SOURCE = 1 << 3,
    SECTION_DISASSEMBLY = 1 << 4,
    SECTION_FILE_INFO = 1 << 5,
    SECTION_SUM = 1 << 6,
    SECTION_FUNCTION_ORDER = 1 << 7,
    SECTION_FILE_ORDER = 1 << 8,
};

/* What a symspec chooses functions for. */
enum subject {
    SUBJECT_FLAT,
    SUBJECT_GRAPH,
    SUBJECT_TIME,
    SUBJECT_COUNTS,
    SUBJECT_SOURCE,
    SUBJECT_DISASSEMBLY,
    SUBJECT_ARCS,
};

struct selector {
    const char *option; /* for messages */
    const char *symspec;
    enum subject subject;
    bool excludes;
};

struct gprof_options {
    uint32_t sections; /* enum section: those asked for */
    uint32_t declined; /* enum section: those turned off */
    VECTOR(struct selector) selectors;
    string_list source_directories; /* each a list with colons */
    const char *object_map;         /* -R */
    struct object_map *objects;     /* what that file says */
    const char *module;
    enum gmon_layout layout;
    uint32_t width; /* of the index */
    uint32_t table_length;
    uint64_t min_count;
    bool brief, unused, static_calls, lines, full_paths, file_names, traditional;
    bool all_lines, separate_files;
};

#endif
