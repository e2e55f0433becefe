/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Disassembles by running the user's objdump. */
#ifndef SYMBOLS_OBJDUMP_H
#define SYMBOLS_OBJDUMP_H

#include "support/error.h"
#include "support/vector.h"

struct assembly_line {
    uint64_t address;
    char *text;
};

typedef VECTOR(struct assembly_line) assembly;

/* Appends the instructions that start from `low` up to `high`, in order of address. */
bool objdump_disassemble(assembly *lines, const char *path, uint64_t low, uint64_t high,
                         bool demangled, struct error *error);
void assembly_free(assembly *lines);

#endif
