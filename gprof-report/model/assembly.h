/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The instructions of the functions that --disassemble names. */
#ifndef MODEL_ASSEMBLY_H
#define MODEL_ASSEMBLY_H

#include <stdbool.h>

#include "support/vector.h"

struct assembly_line {
    uint64_t address;
    const char *text;
};

typedef VECTOR(struct assembly_line) assembly_lines;

/* A function's own range, or sampled code of its clones and inlined copies. */
struct stretch {
    uint64_t low, high;              /* `high` is exclusive */
    uint32_t first_line, line_count; /* no lines if it is not known where an instruction starts */
    bool own;
};

struct disassembled_function {
    uint32_t function;
    uint32_t first_stretch, stretch_count;
};

struct assembly {
    VECTOR(struct disassembled_function) functions; /* the most self time first */
    uint32_t named_count;                           /* before --top */
    VECTOR(struct stretch) stretches;
    assembly_lines lines;
};

#endif
