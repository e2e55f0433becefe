/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns the linker's names into those that programmers write. */
#ifndef SYMBOLS_DEMANGLE_H
#define SYMBOLS_DEMANGLE_H

#include <stdbool.h>

enum demangle_style {
    DEMANGLE_AUTO, /* C++, Rust and Fortran module procedures */
    DEMANGLE_NONE,
    DEMANGLE_GNU_V3,
    DEMANGLE_JAVA,
    DEMANGLE_GNAT,
    DEMANGLE_DLANG,
    DEMANGLE_RUST,
};

#define DEMANGLE_STYLE_NAMES "auto, none, gnu-v3, java, gnat, dlang, rust"

/* Returns false, leaving `style` alone, if `name` is not among DEMANGLE_STYLE_NAMES. */
bool demangle_style_from_name(const char *name, enum demangle_style *style);

/* NULL for a plain name. The caller frees the result. */
char *demangle(const char *symbol, enum demangle_style style);

#endif
