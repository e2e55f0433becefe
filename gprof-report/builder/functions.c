/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Makes the profile's functions from symbols. */
#include <string.h>

#include "builder/state.h"
#include "support/file.h"
#include "support/memory.h"
#include "support/text.h"
#include "symbols/clone_name.h"
#include "symbols/inlined_copies.h"

struct symbol_use *symbol_use(const struct builder *builder, struct symbol_id code)
{
    struct build *build = build_of(builder, code.build);
    while (build->uses.count <= code.symbol)
        VECTOR_PUSH(build->uses, {NONE, NONE});
    return &build->uses.items[code.symbol];
}

static char *demangled(const struct builder *builder, const char *symbol, size_t length)
{
    char *plain = memcpy(NEW_ARRAY(char, length + 1), symbol, length);
    char *name = demangle(plain, builder->options->demangling);
    if (name == NULL)
        return plain;
    free(plain);
    return name;
}

static char *readable_name(const struct builder *builder, const char *symbol)
{
    const char *number;
    const size_t owner_length = parallel_body_owner(symbol, &number);
    if (owner_length == 0 || builder->options->demangling == DEMANGLE_NONE)
        return demangled(builder, symbol, strlen(symbol));
    char *name = demangled(builder, symbol, owner_length);
    string_append(&name, " [parallel %s]", number);
    return name;
}

const char *remembered_name(struct builder *builder, const char *symbol)
{
    struct string_pool *strings = builder->code->strings;
    uint32_t *index =
        map_entry(&builder->name_index, (uintptr_t)string_pool_add(strings, symbol), 0);
    if (*index == NONE) {
        char *name = readable_name(builder, symbol);
        *index = VECTOR_PUSH(builder->names, string_pool_add(strings, name));
        free(name);
    }
    return builder->names.items[*index];
}

uint32_t source_of_path(struct builder *builder, const char *path)
{
    return path != NULL ? code_add_source(builder->code, path) : NONE;
}

static void find_definition(struct builder *builder, struct binary *binary,
                            struct function *function)
{
    if (!builder->read.lines || binary_debug_info(binary) == NULL)
        return;
    const struct source_line start = debug_info_definition(binary->debug_info, function->address);
    function->source = source_of_path(builder, start.path);
    function->line = start.line;
}

static const struct imports *imports_of_executable(const struct builder *builder)
{
    VECTOR_EACH (build, builder->builds)
        if (builder->code->modules.items[(*build)->module].executable)
            return &(*build)->binary.imports;
    return NULL;
}

/* NULL where the function's name is what its author wrote. The caller frees the result. */
static char *find_source_name(struct builder *builder, struct symbol_id code,
                              struct function *function)
{
    struct build *build = build_of(builder, code.build);
    const struct symbol symbol = *symbol_of(builder, code);
    if (builder->options->demangling == DEMANGLE_NONE || (symbol.flags & SYMBOL_PLT) ||
        (builder->options->no_fold_clones && symbol.name != NULL &&
         clone_name_parse(symbol.name).clone))
        return NULL;
    const char *chooser = source_name_of_choice(&build->source_names, &build->binary, code.symbol,
                                                imports_of_executable(builder));
    if (chooser != NULL)
        return readable_name(builder, chooser);
    char *name = symbol.name != NULL ? source_name_in_fortran(&build->source_names, &build->binary,
                                                              code.symbol, function->symbol)
                                     : NULL;
    function->flags |= name != NULL ? FUNCTION_FORTRAN : 0;
    return name;
}

static uint32_t add_function(struct builder *builder, struct symbol_id code, const char *unit)
{
    struct build *build = build_of(builder, code.build);
    const struct symbol *symbol = symbol_of(builder, code);
    struct function function = {.unit = unit,
                                .module = build->module,
                                .source = NONE,
                                .flags = symbol->flags & SYMBOL_LOCAL ? FUNCTION_LOCAL : 0,
                                .address = symbol->address,
                                .size = symbol->size};
    char *linked;
    char *name;
    if (symbol->name == NULL) {
        function.flags |= FUNCTION_UNNAMED;
        linked = string_format("%s+0x%jx", builder->code->modules.items[build->module].name,
                               (uintmax_t)symbol->address);
        name = string_copy(linked);
    } else if (symbol->flags & SYMBOL_PLT) {
        linked = string_format("%s@plt", symbol->name);
        name = readable_name(builder, symbol->name);
        string_append(&name, "@plt");
    } else {
        linked = builder->options->no_fold_clones ? string_copy(symbol->name)
                                                  : clone_name_stem(symbol->name);
        name = readable_name(builder, linked);
    }
    function.symbol = linked;
    function.name = strcmp(name, linked) == 0 ? linked : name;
    char *source_name = find_source_name(builder, code, &function);
    function.source_name = source_name;
    find_definition(builder, &build->binary, &function);
    const uint32_t index = code_add_function(builder->code, &function);
    free(source_name);
    free(linked);
    free(name);
    return index;
}

uint32_t function_of(struct builder *builder, struct symbol_id code)
{
    uint32_t function = symbol_use(builder, code)->function;
    if (function != NONE)
        return function;
    const struct origin origin = code_origin(builder, code);
    const struct symbol_id leader = {code.build, builder->options->no_fold_clones ? code.symbol
                                                                                  : origin.leader};
    function = symbol_use(builder, leader)->function;
    if (function == NONE)
        function = symbol_use(builder, leader)->function =
            add_function(builder, leader, origin.unit);
    return symbol_use(builder, code)->function = function;
}

static uint32_t function_of_leader(struct builder *builder, struct symbol_id code)
{
    code.symbol = code_origin(builder, code).leader;
    return function_of(builder, code);
}

/* For a function that has no symbol of its own. */
static struct function function_like(struct builder *builder, const struct build *build,
                                     const char *name)
{
    return (struct function){.name = remembered_name(builder, name),
                             .symbol = name,
                             .module = build->module,
                             .source = NONE};
}

uint32_t function_named(struct builder *builder, struct symbol_id user, const char *name,
                        const char *unit)
{
    struct build *build = build_of(builder, user.build);
    const uint32_t symbol = origin_named(&build->origins, &build->binary, name, user.symbol);
    if (symbol != NONE)
        return function_of_leader(builder, (struct symbol_id){user.build, symbol});
    struct function function = function_like(builder, build, name);
    function.unit = unit;
    return code_add_function(builder->code, &function);
}

/* A mangled name is the same function wherever it is. Any other is so only in the same file, and
 * on the same line: two directories may each have a util.c, and -g1 gives lambdas no scopes. */
static uint32_t add_inline_row(struct builder *builder, struct function *row, const char *path,
                               const char *host)
{
    if (path == NULL || text_starts_with(row->symbol, "_Z"))
        return code_add_function(builder->code, row);
    char *unit = string_copy(path_base_name(path));
    if (host != NULL)
        string_append(&unit, "#%s", host);
    row->unit = unit;
    uint32_t index = code_add_function(builder->code, row);
    const struct function *found = &builder->code->functions.items[index];
    if ((found->flags & FUNCTION_INLINE_ROW) && found->line != row->line) {
        string_append(&unit, ":%u", row->line);
        row->unit = unit;
        index = code_add_function(builder->code, row);
    }
    free(unit);
    return index;
}

uint32_t function_inlined(struct builder *builder, struct symbol_id host,
                          const struct source_frame *frame, const char *name)
{
    struct build *build = build_of(builder, host.build);
    const struct source_function *inlined = frame->function;
    const uint32_t symbol =
        origin_of_inlined(&build->origins, &build->binary, inlined, name, host.symbol);
    if (symbol != NONE)
        return function_of_leader(builder, (struct symbol_id){host.build, symbol});
    const char *path = inlined->declared.path != NULL ? inlined->declared.path : frame->at.path;
    struct function row = function_like(builder, build, name);
    row.flags = FUNCTION_INLINE_ROW | (inlined->fortran_name != NULL ? FUNCTION_FORTRAN : 0);
    row.source_name = builder->options->demangling != DEMANGLE_NONE ? inlined->fortran_name : NULL;
    row.source = source_of_path(builder, path);
    row.line = inlined->declared.line;
    return add_inline_row(builder, &row, path, inlined->fortran_host);
}

bool calls_hook(struct binary *binary, uint32_t index)
{
    const struct symbol symbol = binary_scan(binary, index);
    for (uint32_t i = 0; i < symbol.branch_count; i++)
        if (is_hook_call(binary, &binary->table.branches.items[symbol.first_branch + i]))
            return true;
    return false;
}

void functions_add_unused(struct builder *builder, uint32_t index)
{
    struct build *build = build_of(builder, index);
    /* In a recording, a function with a hook and no arc was called 0 times. glibc's gmon.out leaves
     * out the calls from other modules, so there its count stays unknown. */
    const bool complete = build->key != NULL && build->has_calls;
    for (uint32_t i = 0; i < build->binary.table.named_count; i++) {
        if (binary_symbol(&build->binary, i)->flags & SYMBOL_PLT)
            continue;
        const uint32_t function = function_of(builder, (struct symbol_id){index, i});
        if (complete && calls_hook(&build->binary, i))
            builder->code->functions.items[function].flags |= FUNCTION_COUNTED;
    }
}

void functions_mark_inlined(struct builder *builder, uint32_t index)
{
    struct build *build = build_of(builder, index);
    struct debug_info *info = binary_debug_info(&build->binary);
    if (info == NULL)
        return;
    struct inlined_copies copies = {0};
    inlined_copies_read(&copies, info);
    for (uint32_t i = 0; i < build->uses.count && i < build->binary.table.named_count; i++) {
        const uint32_t function = build->uses.items[i].function;
        if (function != NONE && inlined_copies_exist(&copies, binary_symbol(&build->binary, i)))
            builder->code->functions.items[function].flags |= FUNCTION_ALSO_INLINED;
    }
    inlined_copies_free(&copies);
}
