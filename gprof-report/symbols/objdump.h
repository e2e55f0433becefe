/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Disassembles by running the user's objdump. */
#ifndef SYMBOLS_OBJDUMP_H
#define SYMBOLS_OBJDUMP_H

#include "model/assembly.h"
#include "support/error.h"
#include "support/map.h"

/* Appends the instructions that start from `low` up to `high`, in order of address. Their text
 * belongs to `strings`. */
bool objdump_disassemble(assembly_lines *lines, struct string_pool *strings, const char *path,
                         uint64_t low, uint64_t high, bool demangled, struct error *error);

#endif
