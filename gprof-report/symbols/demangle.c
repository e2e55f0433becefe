/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Demangles with libbfd, and knows the Fortran compilers' schemes, which libbfd does not. */
#include "symbols/demangle.h"

#include <bfd.h>
#include <string.h>

#include "support/memory.h"
#include "support/text.h"

/* bfd_demangle's options, which bfd.h does not declare. */
enum { WITH_PARAMETERS = 1 << 0, WITH_QUALIFIERS = 1 << 1, ANY_LENGTH = 1 << 18 };

/* libbfd gives up on names of over 1,024 bytes, which templates pass easily. It takes about 100
 * bytes of stack for each byte of a name, so some limit has to stay. */
enum { LONGEST_MANGLED_NAME = 8192 };

static const struct {
    const char *name;
    int option;
} styles[] = {
    [DEMANGLE_AUTO] = {"auto", 1 << 8},      [DEMANGLE_NONE] = {"none", 0},
    [DEMANGLE_GNU_V3] = {"gnu-v3", 1 << 14}, [DEMANGLE_JAVA] = {"java", 1 << 2},
    [DEMANGLE_GNAT] = {"gnat", 1 << 15},     [DEMANGLE_DLANG] = {"dlang", 1 << 16},
    [DEMANGLE_RUST] = {"rust", 1 << 17},
};

bool demangle_style_from_name(const char *name, enum demangle_style *style)
{
    for (size_t i = 0; i < LENGTH_OF(styles); i++) {
        if (strcmp(name, styles[i].name) == 0) {
            *style = (enum demangle_style)i;
            return true;
        }
    }
    return false;
}

/* gfortran writes __module_MOD_procedure and flang _QMmodulePprocedure. Both put the user's
 * names in lower case, which tells them from C names of the same shape. */
static char *demangle_fortran(const char *symbol, const char *prefix, const char *separator)
{
    if (!text_starts_with(symbol, prefix))
        return NULL;
    const char *module = symbol + strlen(prefix);
    const char *end = strstr(module, separator);
    if (end == NULL || end == module || end[strlen(separator)] == '\0' ||
        module + strspn(module, "abcdefghijklmnopqrstuvwxyz0123456789_.") < end)
        return NULL;
    return string_format("%.*s::%s", (int)(end - module), module, end + strlen(separator));
}

char *demangle(const char *symbol, enum demangle_style style)
{
    if (style == DEMANGLE_NONE || (style == DEMANGLE_AUTO && symbol[0] != '_'))
        return NULL;
    if (style == DEMANGLE_AUTO && symbol[1] == '_')
        return demangle_fortran(symbol, "__", "_MOD_");
    if (style == DEMANGLE_AUTO && symbol[1] == 'Q')
        return demangle_fortran(symbol, "_QM", "P");
    const int length_option = strlen(symbol) <= LONGEST_MANGLED_NAME ? ANY_LENGTH : 0;
    return bfd_demangle(NULL, symbol,
                        WITH_PARAMETERS | WITH_QUALIFIERS | length_option | styles[style].option);
}
