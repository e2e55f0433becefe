/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Opens each build of a module once, and says what it could not find. */
#include <string.h>
#include <sys/param.h>

#include "builder/state.h"
#include "support/file.h"
#include "support/memory.h"
#include "symbols/identity.h"
#include "symbols/kept_names.h"

static bool mentions(const struct binary *binary, const char *name)
{
    VECTOR_EACH (import, binary->imports.names)
        if (strcmp(*import, name) == 0)
            return true;
    for (uint32_t i = 0; i < binary->table.named_count; i++)
        if (strcmp(binary_symbol(binary, i)->name, name) == 0)
            return true;
    return false;
}

static uint32_t add_build(struct builder *builder, struct build *build, struct module *module)
{
    struct binary *binary = &build->binary;
    const struct elf_file *elf = binary->code != NULL ? binary->code : binary->debug;
    if (module->executable && builder->options->symbol_text != NULL)
        binary_use_listing(binary, builder->options->symbol_text);
    if (builder->options->functions_only)
        symbol_table_drop_labels(&binary->table);
    if (builder->options->no_static)
        symbol_table_drop_locals(&binary->table);
    module->machine = binary->machine;
    module->pointer_size = elf != NULL ? elf->pointer_size : sizeof(uint64_t);
    module->big_endian = elf != NULL && elf->big_endian;
    module->stripped = binary->stripped && binary->machine != EM_NONE;
    build->module = code_add_module(builder->code, module);
    return VECTOR_PUSH(builder->builds, build);
}

static void note_missing(struct builder *builder, const char *path, bool vdso)
{
    if (vdso) {
        profile_add_note(builder->profile,
                         "%s comes from another kernel than this one, so its "
                         "functions are shown as offsets.",
                         path);
        return;
    }
    struct error error;
    struct elf_file *other = elf_open(path, &error);
    if (other != NULL)
        fail(&error, "%s was rebuilt or replaced after the run", path);
    elf_close(other);
    char *text =
        string_format("%s, and no copy of it is kept, so its functions are shown as "
                      "offsets. Run the program again, "
                      "or give the file that ran with --sysroot, --debug-dir or --debuginfod",
                      error.message);
    warning("%s", text);
    profile_add_note(builder->profile, "%s.", text);
    free(text);
}

static void load_recorded(struct builder *builder, struct build *build, struct elf_file *code,
                          const char *path, const struct format_module *identity,
                          const char *data_directory)
{
    const bool need_debug_file =
        code == NULL || elf_section_typed(code, SHT_SYMTAB) == NULL ||
        (!elf_has_debug_info(code) && (builder->read.lines || builder->read.inlined_marks));
    struct elf_file *debug =
        need_debug_file ? search_debug_file(&builder->search, code, path, identity, data_directory)
                        : NULL;
    if (code == NULL && data_directory != NULL &&
        kept_names_load(&build->binary, data_directory, build->key)) {
        build->binary.debug = debug;
        const bool lines_lost = debug == NULL && builder->read.lines;
        profile_add_note(builder->profile,
                         "%s is gone or was rebuilt after the run. Its names are those that an "
                         "earlier report kept%s.",
                         path, lines_lost ? ", which have no lines" : "");
        return;
    }
    binary_load(&build->binary, code, debug);
    const bool listed =
        (identity->flags & FORMAT_MODULE_EXECUTABLE) && builder->options->symbol_text;
    if (code == NULL && debug == NULL && !listed)
        note_missing(builder, path, identity->flags & FORMAT_MODULE_VDSO);
}

static uint32_t add_recorded(struct builder *builder, struct elf_file *code, const char *path,
                             const char *key, const struct format_module *identity,
                             const char *data_directory)
{
    DURING("reading the symbols of", path);
    struct build *build = NEW_ARRAY(struct build, 1);
    build->binary.search = &builder->search;
    build->key = string_copy(key);
    load_recorded(builder, build, code, path, identity, data_directory);
    build->has_enter_hook = code == NULL || mentions(&build->binary, "__cyg_profile_func_enter");

    char *build_id = identity_build_id(identity);
    struct module module = {
        .path = path,
        .file = code != NULL && code->copy == NULL ? code->path : NULL,
        .build_id = build_id,
        .executable = identity->flags & FORMAT_MODULE_EXECUTABLE,
        .unavailable = code == NULL || strcmp(code->path, path) != 0,
        .mtime = (code != NULL ? code->mtime_ns : (int64_t)identity->mtime_ns) / 1000000000,
    };
    const uint32_t modules_before = builder->code->modules.count;
    const uint32_t index = add_build(builder, build, &module);
    free(build_id);
    struct module *added = &builder->code->modules.items[build->module];
    added->mixed_builds |= build->module < modules_before && added->build_id == NULL;
    added->stripped &= !(identity->flags & FORMAT_MODULE_VDSO); /* no package would help */
    return index;
}

/* Equal build ids do not settle it: GNU ld leaves the symbol table out of the id. A copy that was
 * read from a mapping has zeros after its end. */
static bool has_same_bytes(const struct elf_file *left, const struct elf_file *right)
{
    return memcmp(left->data, right->data, MIN(left->size, right->size)) == 0;
}

/* The build of this library that is known under another path, or NONE. `code` is NULL where its
 * file is gone. Programs are not joined like this, since one file can be several commands. */
static uint32_t find_same_library(const struct builder *builder, const struct elf_file *code,
                                  const char *key)
{
    for (uint32_t i = 0; i < builder->builds.count; i++) {
        const struct build *known = build_of(builder, i);
        if (known->key == NULL || builder->code->modules.items[known->module].executable)
            continue;
        if (code != NULL ? known->binary.code != NULL && has_same_bytes(known->binary.code, code)
                         : strcmp(known->key, key) == 0)
            return i;
    }
    return NONE;
}

static uint32_t find_or_add_recorded(struct builder *builder, const char *path, const char *key,
                                     const struct format_module *identity,
                                     const char *data_directory)
{
    struct elf_file *code = search_module(&builder->search, path, identity, data_directory);
    const uint32_t known = identity->flags == 0 ? find_same_library(builder, code, key) : NONE;
    if (known == NONE)
        return add_recorded(builder, code, path, key, identity, data_directory);
    elf_close(code);
    return known;
}

uint32_t builder_recorded_build(struct builder *builder, const char *path,
                                const struct format_module *identity, const char *data_directory)
{
    struct string_pool *strings = builder->code->strings;
    char *text = identity_key(identity, path);
    const char *key = string_pool_add(strings, text);
    free(text);
    path = string_pool_add(strings, path);
    uint32_t build = map_find(&builder->build_index, (uintptr_t)path, (uintptr_t)key);
    if (build == NONE) {
        build = find_or_add_recorded(builder, path, key, identity, data_directory);
        *map_entry(&builder->build_index, (uintptr_t)path, (uintptr_t)key) = build;
    }
    return build;
}

static uint32_t add_named(struct builder *builder, const char *path, struct error *error)
{
    DURING("reading the symbols of", path);
    struct elf_file *code = elf_open(path, error);
    if (code == NULL)
        return NONE;
    if (code->type != ET_EXEC && code->type != ET_DYN) {
        fail(error, "%s: not an executable or a shared library", path);
        elf_close(code);
        return NONE;
    }
    const struct format_module identity = identity_of(code);
    const bool complete = elf_section_typed(code, SHT_SYMTAB) != NULL && elf_has_debug_info(code);
    struct build *build = NEW_ARRAY(struct build, 1);
    build->binary.search = &builder->search;
    binary_load(&build->binary, code,
                complete ? NULL : search_debug_file(&builder->search, code, path, &identity, NULL));
    char *build_id = identity_build_id(&identity);
    char *real_path = realpath(path, NULL);
    struct module module = {.path = real_path != NULL ? real_path : path,
                            .build_id = build_id,
                            .executable = true,
                            .mtime = code->mtime_ns / 1000000000};
    const uint32_t index = add_build(builder, build, &module);
    free(real_path);
    free(build_id);
    return index;
}

uint32_t builder_named_build(struct builder *builder, const char *path, struct error *error)
{
    path = profile_string(builder->profile, path);
    uint32_t *index = map_entry(&builder->build_index, (uintptr_t)path, 0);
    if (*index == NONE)
        *index = add_named(builder, path, error);
    return *index;
}

uint32_t builder_module(const struct builder *builder, uint32_t build)
{
    return build == NONE ? NONE : build_of(builder, build)->module;
}

void builder_text_range(const struct builder *builder, uint32_t build, uint64_t *low,
                        uint64_t *high)
{
    const struct elf_file *code = binary_of(builder, build)->code;
    *low = code != NULL ? code->text_low : 0;
    *high = code != NULL ? code->text_high : 0;
}

uint64_t builder_span_end(struct builder *builder, struct code_address at, bool *in_function)
{
    return binary_span_end(binary_of(builder, at.build), at.address, in_function);
}

static bool exports(const struct builder *builder, uint32_t build, const char *name)
{
    uint32_t count;
    return symbol_table_exports(&binary_of(builder, build)->table, name, &count) != NULL;
}

uint32_t build_exporting(const struct builder *builder, const char *name, uint32_t likely,
                         uint32_t user)
{
    if (exports(builder, likely, name))
        return likely;
    if (exports(builder, user, name))
        return user;
    uint32_t found = NONE;
    for (uint32_t i = 0; i < builder->builds.count; i++) {
        const uint32_t module = build_of(builder, i)->module;
        if (builder->code->modules.items[module].executable || !exports(builder, i, name))
            continue;
        if (found != NONE && build_of(builder, found)->module != module)
            return NONE;
        found = i;
    }
    return found;
}

void build_free(struct build *build)
{
    binary_free(&build->binary);
    origins_free(&build->origins);
    source_names_free(&build->source_names);
    VECTOR_FREE(build->uses);
    VECTOR_FREE(build->parallel_bodies);
    VECTOR_FREE(build->left_alone);
    VECTOR_FREE(build->loaded_slots);
    map_free(&build->left_alone_index);
    map_free(&build->entered);
    free(build->key);
    free(build);
}
