/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options that shape an output. None of them selects from the profile. */
#ifndef VIEWS_OPTIONS_H
#define VIEWS_OPTIONS_H

#include "model/object_map.h"
#include "model/overview/rollup.h"

/* The sections of the text view. */
enum section {
    SECTION_FLAT = 1 << 0,
    SECTION_GRAPH = 1 << 1,
    SECTION_COUNTS = 1 << 2,
    SECTION_SOURCE = 1 << 3,
    SECTION_DISASSEMBLY = 1 << 4,
    SECTION_FILE_INFO = 1 << 5,
    SECTION_SUM = 1 << 6, /* prints nothing, but like the others it turns off the default tables */
    SECTION_FUNCTION_ORDER = 1 << 7,
    SECTION_FILE_ORDER = 1 << 8,
};

/* Those that come from GNU gprof. */
struct gprof_options {
    uint32_t sections;          /* enum section: those asked for */
    uint32_t declined;          /* enum section: those turned off */
    struct object_map *objects; /* -R */
    uint32_t width;             /* of the index */
    uint32_t table_length;
    uint64_t min_count;
    bool brief, unused, static_calls, lines, full_paths, file_names, traditional;
    bool all_lines, separate_files;
};

enum measure { BY_DEFAULT, BY_TIME, BY_CALLS };
enum sort_key { SORT_DEFAULT, SORT_SELF, SORT_TOTAL, SORT_CALLS, SORT_NAME };

struct view_options {
    uint32_t top;   /* rows to keep in a table; 0 for all */
    uint32_t depth; /* levels to keep in a tree; 0 for all */
    enum measure by;
    enum sort_key sort;
    enum rollup_key group;
    bool no_header;
    bool invert;
    bool has_threshold; /* each view has a default of its own */
    double threshold;   /* a share, from 0 to 1 */
    bool full_names;
    bool no_source;
    bool call_sequence, ranks, order;
    bool inlines, watching; /* the header gives other advice under --inlines and --watch */
    /* The shell's words that chose this profile, for the commands that the summary suggests. */
    string_list input_words;
    struct gprof_options gprof;
};

#endif
