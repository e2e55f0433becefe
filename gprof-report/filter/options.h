/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options that select from a profile. */
#ifndef FILTER_OPTIONS_H
#define FILTER_OPTIONS_H

#include "support/vector.h"

/* What a symspec of GNU gprof's options chooses functions for. */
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

struct rank_range {
    int32_t first, last;
};

/* A list stands for whatever matches any of its words; an empty one filters nothing. */
struct filter_options {
    string_list focus, exclude; /* symspecs */
    const char *who_calls;      /* a symspec that is also the only focus, or NULL */
    string_list modules, hide;  /* modules */
    string_list threads;        /* names, globs or ids */
    string_list phases;
    VECTOR(int32_t) pids;
    VECTOR(struct rank_range) ranks;
    VECTOR(struct selector) selectors;
    uint32_t split; /* enum split */
};

#endif
