/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A printed name is a stem and some tags, as in "f<...>(int) #2 (a.cc) [libx.so] [7]". The stem
 * finds the candidates, and the tags choose among them. */
#include "model/names/typed_name.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "model/names/display_names.h"
#include "support/file.h"
#include "support/memory.h"
#include "support/text.h"

/* A view cuts a name to some width that we are not told. Widths up to this are tried. */
enum { WIDEST_NAME = 240, MOST_CANDIDATES_TO_RENAME = 200 };

/* Where the last tag of `text` starts, at its space; or NULL. */
static char *last_tag(char *text)
{
    const size_t length = strlen(text);
    const char last = length > 0 ? text[length - 1] : '\0';
    const char *opening = last == ']'                    ? " ["
                          : last == ')'                  ? " ("
                          : last == '>'                  ? " <cycle "
                          : isdigit((unsigned char)last) ? " #"
                                                         : NULL;
    char *tag = NULL;
    for (char *at = text; opening != NULL && (at = strstr(at, opening)) != NULL; at++)
        tag = at;
    return tag != text ? tag : NULL;
}

/* Whether the tag speaks of a table's row, not of the function: an index, a cycle, a fate in a
 * comparison, or the line of -l. */
static bool is_row_tag(const char *tag)
{
    static const char *const patterns[] = {" <cycle *>", " (new)", " (vanished)", " (*:*[0-9a-f])"};
    for (size_t i = 0; i < LENGTH_OF(patterns); i++)
        if (fnmatch(patterns[i], tag, 0) == 0)
            return true;
    return tag[1] == '[' && tag[2 + strspn(tag + 2, "0123456789")] == ']';
}

static bool tag_fits(const char *tag, const struct profile *profile,
                     const struct function *function)
{
    if (tag[1] == '#' || is_row_tag(tag))
        return true;
    if (strcmp(tag, " (deleting)") == 0)
        return strstr(function->symbol, "D0Ev") != NULL;
    const char *path = function->unit;
    if (tag[1] == '[')
        path =
            function->module != NONE ? profile->code->modules.items[function->module].path : NULL;
    char *inside = string_format("%.*s", (int)strlen(tag) - 3, tag + 2);
    const bool fits = path != NULL && (spelling_fills_gaps(inside, path) ||
                                       spelling_fills_gaps(inside, path_base_name(path)));
    free(inside);
    return fits;
}

static enum likeness stem_likeness(const char *stem, const struct function *function)
{
    if (function_was_called_as(function, stem))
        return LIKENESS_SAME;
    const bool ignore_case = (function->flags & FUNCTION_FORTRAN) != 0;
    const enum likeness linked = spelling_likeness(stem, function->name, ignore_case);
    const enum likeness written = function->source_name != NULL
                                      ? spelling_likeness(stem, function->source_name, ignore_case)
                                      : LIKENESS_NONE;
    return written < linked ? written : linked;
}

/* What looks like a tag may be part of the name, as in "solve [parallel 0]". So the name is tried
 * whole first, and then with one tag fewer each time. */
static enum likeness likeness_of(const char *text, const struct profile *profile,
                                 const struct function *function)
{
    char *stem = string_copy(text);
    enum likeness likeness = stem_likeness(stem, function);
    for (char *tag; likeness == LIKENESS_NONE && (tag = last_tag(stem)) != NULL &&
                    tag_fits(tag, profile, function);) {
        *tag = '\0';
        likeness = stem_likeness(stem, function);
    }
    free(stem);
    return likeness;
}

/* Sets printed[i] for each function that a view of this width shows as `text`. */
static bool find_printed(const char *text, const struct profile *profile, uint32_t width,
                         bool *printed)
{
    bool any = false;
    for (int from_source = 0; from_source < 2; from_source++) {
        struct display_names names;
        (from_source ? display_source_names_create : display_names_create)(&names, profile, width);
        for (uint32_t i = 0; i < profile->code->functions.count; i++)
            if (strcmp(names.names[i], text) == 0)
                any = printed[i] = true;
        display_names_free(&names);
    }
    return any;
}

/* Only the naming itself can tell which candidate is "#2", or which one needs no tag. A name
 * depends only on the names that it could be taken for, so the candidates are named by themselves.
 * If none gets this name, all stay chosen. */
static void keep_those_printed_so(const char *text, const struct profile *profile, bool *chosen)
{
    struct code code = {.modules = profile->code->modules};
    for (uint32_t i = 0; i < profile->code->functions.count; i++)
        if (chosen[i])
            VECTOR_PUSH(code.functions, profile->code->functions.items[i]);
    const struct profile candidates = {.code = &code};
    bool *printed = NEW_ARRAY(bool, code.functions.count);
    bool any = find_printed(text, &candidates, 0, printed);
    if (!any && code.functions.count > 1 && code.functions.count <= MOST_CANDIDATES_TO_RENAME &&
        (strstr(text, SPELLING_GAP) != NULL || strstr(text, " #") != NULL))
        for (size_t width = text_terminal_width(text); width <= WIDEST_NAME; width++)
            any |= find_printed(text, &candidates, (uint32_t)width, printed);
    for (uint32_t i = 0, next = 0; any && i < profile->code->functions.count; i++)
        chosen[i] = chosen[i] && printed[next++];
    free(printed);
    VECTOR_FREE(code.functions);
}

/* For a name with a gap that runs from its stem into a tag. */
static bool choose_clipped(const char *text, const struct profile *profile, bool *chosen)
{
    struct display_names linked, written;
    display_names_create(&linked, profile, 0);
    display_source_names_create(&written, profile, 0);
    bool any = false;
    for (uint32_t i = 0; i < profile->code->functions.count; i++) {
        chosen[i] = chosen[i] && (spelling_fills_gaps(text, linked.names[i]) ||
                                  spelling_fills_gaps(text, written.names[i]));
        any |= chosen[i];
    }
    display_names_free(&linked);
    display_names_free(&written);
    return any;
}

enum likeness typed_name_choose(const char *text, const struct profile *profile, bool *chosen)
{
    const uint32_t count = profile->code->functions.count;
    enum likeness *likenesses = NEW_ARRAY(enum likeness, count), best = LIKENESS_NONE;
    for (uint32_t i = 0; i < count; i++) {
        likenesses[i] = chosen[i] ? likeness_of(text, profile, &profile->code->functions.items[i])
                                  : LIKENESS_NONE;
        best = likenesses[i] < best ? likenesses[i] : best;
    }
    for (uint32_t i = 0; best != LIKENESS_NONE && i < count; i++)
        chosen[i] = likenesses[i] == best;
    free(likenesses);

    char *name = string_copy(text);
    for (char *tag; (tag = last_tag(name)) != NULL && is_row_tag(tag);)
        *tag = '\0';
    if (best != LIKENESS_NONE)
        keep_those_printed_so(name, profile, chosen);
    else if (choose_clipped(name, profile, chosen))
        best = LIKENESS_SAME;
    free(name);
    return best;
}
