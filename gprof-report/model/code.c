/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Builds and shares the description of a program's code, keeping one copy of each item. */
#include "model/code.h"

#include <string.h>
#include <sys/param.h>

#include "support/file.h"
#include "support/index_map.h"
#include "support/memory.h"
#include "support/text.h"

#define EACH_TABLE(DO)                                                                             \
    DO(modules), DO(sources), DO(functions), DO(inlined_bodies), DO(locations),                    \
        DO(assembly.functions), DO(assembly.stretches), DO(assembly.lines)
#define EACH_MAP(DO)                                                                               \
    DO(pairs), DO(modules), DO(sources), DO(functions), DO(inlined_bodies), DO(locations)

/* A map's key is two words. Strings are pooled, so a string's address stands for it in a key, and
 * a longer key is shortened through `pairs`. */
struct code_index {
    struct map pairs, modules, sources, functions, inlined_bodies, locations;
    struct index_map bare_locations; /* those with no address, of which a function has few */
};

struct code *code_create(void)
{
    struct code *code = NEW_ARRAY(struct code, 1);
    code->strings = NEW_ARRAY(struct string_pool, 1);
    code->index = NEW_ARRAY(struct code_index, 1);
    code->users = 1;
    return code;
}

struct code *code_share(const struct code *code)
{
    struct code *shared = (struct code *)code;
    shared->users++;
    return shared;
}

struct code *code_copy(const struct code *code)
{
    struct code *copy = NEW_ARRAY(struct code, 1);
    copy->strings = code->strings;
    copy->index = NEW_ARRAY(struct code_index, 1);
    copy->original = code_share(code->original != NULL ? code->original : code);
    copy->users = 1;
    copy->assembly.named_count = code->assembly.named_count;
#define COPY_TABLE(table) VECTOR_COPY(copy->table, code->table)
#define COPY_MAP(map) copy->index->map = map_copy(&code->index->map)
    EACH_TABLE(COPY_TABLE);
    EACH_MAP(COPY_MAP);
    copy->index->bare_locations = index_map_copy(&code->index->bare_locations);
    return copy;
}

void code_release(const struct code *code)
{
    for (struct code *unused = (struct code *)code, *original;
         unused != NULL && --unused->users == 0; unused = original) {
#define FREE_TABLE(table) VECTOR_FREE(unused->table)
#define FREE_MAP(map) map_free(&unused->index->map)
        EACH_TABLE(FREE_TABLE);
        EACH_MAP(FREE_MAP);
        index_map_free(&unused->index->bare_locations);
        free(unused->index);
        original = unused->original;
        if (original == NULL) {
            string_pool_free(unused->strings);
            free(unused->strings);
        }
        free(unused);
    }
}

/* One number that stands for two words. */
static uint32_t pair_id(struct code *code, uint64_t first, uint64_t second)
{
    uint32_t *id = map_entry(&code->index->pairs, first, second);
    if (*id == NONE)
        *id = (uint32_t)code->index->pairs.count;
    return *id;
}

uint32_t code_add_module(struct code *code, const struct module *module)
{
    struct module copy = *module;
    copy.path = string_pool_add(code->strings, module->path);
    copy.name =
        string_pool_add(code->strings, module->name ? module->name : path_base_name(module->path));
    copy.build_id = string_pool_add(code->strings, module->build_id);
    copy.file = string_pool_add(code->strings, module->file);
    uint32_t *index = map_entry(&code->index->modules, (uintptr_t)copy.path, 0);
    if (*index == NONE)
        *index = VECTOR_PUSH(code->modules, copy);
    struct module *known = &code->modules.items[*index];
    known->mixed_builds |= copy.mixed_builds || known->build_id != copy.build_id;
    known->counting |= copy.counting;
    known->patched_functions = MAX(known->patched_functions, copy.patched_functions);
    return *index;
}

uint32_t code_add_source(struct code *code, const char *path)
{
    path = string_pool_add(code->strings, path);
    uint32_t *index = map_entry(&code->index->sources, (uintptr_t)path, 0);
    if (*index == NONE)
        *index = VECTOR_PUSH(code->sources, {.path = path});
    return *index;
}

/* The length of the first name in a list such as memcpy/memmove. */
static size_t first_name_length(const char *names)
{
    size_t length = 0;
    while (names[length] != '\0' &&
           (names[length] != '/' || (length >= 8 && !strncmp(names + length - 8, "operator", 8))))
        length++;
    return length;
}

static const char *next_name(const char *names)
{
    names += first_name_length(names);
    return *names != '\0' ? names + 1 : NULL;
}

bool function_was_called_as(const struct function *function, const char *name)
{
    if (!(function->flags & FUNCTION_NAMED_AS_CALLED))
        return false;
    for (const char *at = function_source_name(function); at != NULL; at = next_name(at))
        if (first_name_length(at) == strlen(name) && text_starts_with(at, name))
            return true;
    return false;
}

void code_name_as_called(struct code *code, uint32_t index, const char *names)
{
    struct function *function = &code->functions.items[index];
    for (const char *at = names; at != NULL; at = next_name(at)) {
        char *name = string_format("%.*s", (int)first_name_length(at), at);
        if (!function_was_called_as(function, name)) {
            char *all = function->flags & FUNCTION_NAMED_AS_CALLED
                            ? string_format("%s/%s", function_source_name(function), name)
                            : string_copy(name);
            function->source_name =
                strcmp(all, function->name) != 0 ? string_pool_add(code->strings, all) : NULL;
            function->flags |= FUNCTION_NAMED_AS_CALLED;
            free(all);
        }
        free(name);
    }
}

uint32_t code_add_function(struct code *code, const struct function *function)
{
    struct function copy = *function;
    copy.name = string_pool_add(code->strings, function->name);
    copy.symbol = function->symbol && function->symbol != function->name
                      ? string_pool_add(code->strings, function->symbol)
                      : copy.name;
    copy.source_name = string_pool_add(code->strings, function->source_name);
    if (copy.source_name == copy.name)
        copy.source_name = NULL;
    copy.unit = string_pool_add(code->strings, function->unit);
    const uint32_t scope = pair_id(code, (uintptr_t)copy.unit, copy.module);
    uint32_t *index = map_entry(&code->index->functions, (uintptr_t)copy.symbol, scope);
    if (*index == NONE)
        *index = VECTOR_PUSH(code->functions, copy);
    struct function *known = &code->functions.items[*index];
    known->flags |= copy.flags & (FUNCTION_COUNTED | FUNCTION_PARTLY_COUNTED | FUNCTION_PATCHED |
                                  FUNCTION_ENTERED | FUNCTION_MISSES_LIBRARY_CALLS);
    if ((copy.flags & FUNCTION_NAMED_AS_CALLED) &&
        (copy.source_name != known->source_name || !(known->flags & FUNCTION_NAMED_AS_CALLED)))
        code_name_as_called(code, *index, function_source_name(&copy));
    if (known->left_alone == 0)
        known->left_alone = copy.left_alone;
    return *index;
}

uint32_t code_add_inlined_body(struct code *code, const struct inlined_body *body)
{
    struct inlined_body copy = *body;
    copy.name = string_pool_add(code->strings, body->name);
    const uint32_t call = pair_id(code, PAIR(copy.call_source, copy.call_line), copy.function);
    uint32_t *index =
        map_entry(&code->index->inlined_bodies, (uintptr_t)copy.name, PAIR(call, copy.outer));
    if (*index == NONE)
        *index = VECTOR_PUSH(code->inlined_bodies, copy);
    return *index;
}

uint32_t code_add_location(struct code *code, const struct location *location)
{
    const uint32_t line = pair_id(code, PAIR(location->source, location->line), location->inlined);
    uint32_t *index =
        location->address == 0
            ? index_map_entry(&code->index->bare_locations, location->function, line)
            : map_entry(&code->index->locations, PAIR(location->function, line), location->address);
    if (*index == NONE)
        *index = VECTOR_PUSH(code->locations, *location);
    return *index;
}

void code_forget_locations(struct code *code)
{
    map_free(&code->index->inlined_bodies);
    map_free(&code->index->locations);
    index_map_free(&code->index->bare_locations);
}

static const struct module *module_of(const struct code *code, uint32_t function)
{
    static const struct module none;
    const uint32_t module = function == NONE ? NONE : code->functions.items[function].module;
    return module < code->modules.count ? &code->modules.items[module] : &none;
}

/* A function that was both counted and left alone is a sum of clones, or of processes. */
static bool is_counted_in_places(const struct function *function)
{
    return (function->flags & FUNCTION_COUNTED) && function->left_alone != 0;
}

bool code_misses_callers(const struct code *code, uint32_t index)
{
    const struct function *function = &code->functions.items[index];
    return (function->flags & FUNCTION_PARTLY_COUNTED) || is_counted_in_places(function) ||
           ((function->flags & FUNCTION_PATCHED) &&
            (module_of(code, index)->counting & MODULE_MISSES_FUNCTIONS));
}

bool code_counts_library_call(const struct code *code, uint32_t caller, uint32_t callee)
{
    const struct function *called = &code->functions.items[callee];
    return (called->flags & FUNCTION_PARTLY_COUNTED) && !is_counted_in_places(called) &&
           module_counts_library_calls(module_of(code, caller)) &&
           !(code->functions.items[caller].flags & FUNCTION_MISSES_LIBRARY_CALLS);
}

bool code_left_alone(const struct code *code, uint32_t index)
{
    const struct function *function = &code->functions.items[index];
    return !(function->flags & (FUNCTION_COUNTED | FUNCTION_PATCHED | FUNCTION_INLINE_ROW)) &&
           (module_of(code, index)->counting & MODULE_COUNTS_FUNCTIONS) &&
           !function_is_stub(function);
}

bool function_is_stub(const struct function *function)
{
    return strstr(function->symbol, "@plt") != NULL;
}
