/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One piece of a library's code can have many names: aliases such as htons and ntohs, and the
 * IFUNCs that choose it. Its source name has those by which the program called it. */
#include <string.h>

#include "builder/state.h"
#include "support/memory.h"
#include "support/text.h"

/* Whether headers put `called` in place of the name that the author wrote, as with _IO_getc for
 * getc, or open64 for open. */
static bool is_substitute(const char *called, const char *written)
{
    return strspn(called, "_") > strspn(written, "_") ||
           (text_starts_with(called, written) && strcmp(called + strlen(written), "64") == 0);
}

void called_names_add(struct builder *builder, uint32_t index, const char *symbol)
{
    if (builder->options->demangling == DEMANGLE_NONE)
        return;
    const char *name = remembered_name(builder, symbol);
    const struct function *function = &builder->code->functions.items[index];
    const bool has_name = function->source_name != NULL || !(function->flags & FUNCTION_UNNAMED);
    const char *shown = function_source_name(function);
    if (has_name && (name == function->name || is_substitute(name, shown)))
        name = shown;
    uint32_t *known = map_entry(&builder->called_name_index, index, (uintptr_t)name);
    if (*known == NONE)
        *known = VECTOR_PUSH(builder->called_names, {index, name, name == shown});
}

/* Puts the best name of each function first. */
static int compare_names(const void *left_item, const void *right_item)
{
    const struct called_name *left = left_item;
    const struct called_name *right = right_item;
    if (left->function != right->function)
        return COMPARE(left->function, right->function);
    if (left->shown != right->shown)
        return COMPARE(right->shown, left->shown);
    const int by_length = COMPARE(strlen(left->name), strlen(right->name));
    return by_length != 0 ? by_length : strcmp(left->name, right->name);
}

void called_names_apply(struct builder *builder)
{
    VECTOR_SORT(builder->called_names, compare_names);
    VECTOR_EACH (called, builder->called_names)
        code_name_as_called(builder->code, called->function, called->name);
}
