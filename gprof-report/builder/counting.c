/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decides which functions --count counted. A recording lists only those that were left alone:
 * every other function that has an unwind entry was patched. */
#include <sys/param.h>

#include "builder/patched.h"

void builder_begin_recording(struct builder *builder)
{
    VECTOR_EACH (build, builder->builds)
        (*build)->counting_now = 0;
    builder->proven_jumps.count = 0;
    map_free(&builder->proven_index);
}

/* Nothing calls these as functions, so no calls are missed by leaving them alone. */
static bool is_no_function(struct binary *binary, const struct format_left_alone *code)
{
    return code->reason == FORMAT_REASON_PART ||
           (binary->code != NULL &&
            (code->address == binary->code->entry || elf_is_in_plt(binary->code, code->address)));
}

/* The runtime has to guess which code is a part of another function. A name settles that. */
static struct format_left_alone judge_by_name(struct build *build, struct format_left_alone code)
{
    const uint32_t symbol = binary_symbol_starting(&build->binary, code.address);
    if (symbol == NONE || binary_symbol(&build->binary, symbol)->name == NULL)
        return code;
    if (origin_of(&build->origins, &build->binary, symbol).hot != symbol)
        code.reason = FORMAT_REASON_PART;
    else if (code.reason == FORMAT_REASON_PART)
        code.reason = FORMAT_REASON_PERHAPS_PART;
    return code;
}

static void add_left_alone(struct builder *builder, struct build *build,
                           const struct format_left_alone *functions, uint32_t count)
{
    struct map counts = {0}; /* by reason */
    for (const struct format_left_alone *code = functions; code < functions + count; code++) {
        if (code->reason == FORMAT_REASON_LOADED_SLOT)
            continue;
        const struct format_left_alone judged = judge_by_name(build, *code);
        uint32_t *index = map_entry(&build->left_alone_index, code->address, 0);
        if (*index == NONE)
            *index = VECTOR_PUSH(build->left_alone, judged);
        if (is_no_function(&build->binary, &judged))
            continue;
        uint32_t *so_far = map_entry(&counts, judged.reason, 0);
        *so_far = *so_far == NONE ? 1 : *so_far + 1;
        profile_add_omission(builder->profile, &(struct omission){build->module, OMITTED_FUNCTIONS,
                                                                  judged.reason, *so_far});
    }
    map_free(&counts);
}

static void add_omissions(struct profile *profile, uint32_t module,
                          const struct format_counted *counted)
{
    if ((counted->flags & FORMAT_COUNTED_FUNCTIONS) && counted->functions_reason != 0)
        profile_add_omission(
            profile, &(struct omission){module, OMITTED_MODULE, counted->functions_reason, 0});
    if ((counted->flags & FORMAT_COUNTED_LIBRARY_CALLS) && counted->library_calls_reason != 0)
        profile_add_omission(profile, &(struct omission){module, OMITTED_LIBRARY_CALLS,
                                                         counted->library_calls_reason, 0});
    if (counted->slots_left_alone > 0)
        profile_add_omission(
            profile, &(struct omission){module, OMITTED_SLOTS, 0, counted->slots_left_alone});
}

static void note_loaded_slots(struct build *build, const struct format_left_alone *list,
                              uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct format_left_alone *code = &list[i];
        if (code->reason != FORMAT_REASON_LOADED_SLOT)
            continue;
        uint32_t *index = map_entry(&build->left_alone_index, code->address, code->reason);
        if (*index == NONE)
            *index = VECTOR_PUSH(build->loaded_slots, code->address);
    }
}

void builder_add_counting(struct builder *builder, uint32_t index,
                          const struct format_counted *counted,
                          const struct format_left_alone *left_alone)
{
    struct build *build = build_of(builder, index);
    const bool functions = (counted->flags & FORMAT_COUNTED_FUNCTIONS) &&
                           counted->functions_reason == FORMAT_REASON_NONE;
    build->counting_now |= functions ? MODULE_COUNTS_FUNCTIONS : MODULE_MISSES_FUNCTIONS;
    /* Where --count declined a -pg module, another note tells of its library calls. */
    if (counted->flags & FORMAT_COUNTED_LIBRARY_CALLS)
        build->counting_now |= counted->library_calls_reason == FORMAT_REASON_NONE
                                   ? MODULE_COUNTS_LIBRARY_CALLS
                                   : MODULE_MISSES_LIBRARY_CALLS;
    else if (!(counted->flags & FORMAT_COUNTED_FUNCTIONS)) /* the module has no note at all */
        build->counting_now |= MODULE_MISSES_LIBRARY_CALLS;
    struct module *module = &builder->code->modules.items[build->module];
    module->counting |= build->counting_now;
    add_omissions(builder->profile, build->module, counted);
    note_loaded_slots(build, left_alone, counted->left_alone);
    if (!functions)
        return;
    build->patched = true;
    module->patched_functions = MAX(module->patched_functions, counted->functions);
    if (counted->left_alone > 0)
        add_left_alone(builder, build, left_alone, counted->left_alone);
}

static uint32_t reason_at(const struct build *build, uint64_t address)
{
    const uint32_t index = map_find(&build->left_alone_index, address, 0);
    return index == NONE ? FORMAT_REASON_NONE : build->left_alone.items[index].reason;
}

static bool was_patched(struct build *build, uint32_t symbol)
{
    const uint64_t address = binary_symbol(&build->binary, symbol)->address;
    return !is_resolver(binary_symbol(&build->binary, symbol)) &&
           reason_at(build, address) == FORMAT_REASON_NONE && build->binary.code != NULL &&
           binary_starts_unwind_entry(&build->binary, address) &&
           !elf_is_in_plt(build->binary.code, address);
}

bool is_patched_now(struct builder *builder, struct symbol_id code)
{
    struct build *build = build_of(builder, code.build);
    return (build->counting_now & (MODULE_COUNTS_FUNCTIONS | MODULE_MISSES_FUNCTIONS)) ==
               MODULE_COUNTS_FUNCTIONS &&
           was_patched(build, code.symbol);
}

void counting_adopt_parts(struct builder *builder, struct symbol_id function)
{
    struct build *build = build_of(builder, function.build);
    struct binary *binary = &build->binary;
    if (!binary->stripped || build->left_alone.count == 0)
        return;
    const struct symbol symbol = binary_scan(binary, function.symbol);
    for (uint32_t i = 0; i < symbol.branch_count; i++) {
        const struct branch branch = binary->table.branches.items[symbol.first_branch + i];
        if (branch.kind != BRANCH_JUMP || branch.target == 0)
            continue;
        const struct symbol_id part = {function.build, binary_symbol_at(binary, branch.target)};
        if (symbol_of(builder, part)->name == NULL &&
            reason_at(build, symbol_of(builder, part)->address) == FORMAT_REASON_PART &&
            symbol_use(builder, part)->function == NONE)
            origin_adopt(&build->origins, binary, part.symbol, function.symbol);
    }
}

/* The symbol's row, if it has one. A clone that never came up still has its function's. */
static struct function *row_of(struct builder *builder, struct symbol_id code)
{
    if (!builder->options->no_fold_clones)
        code.symbol = code_origin(builder, code).leader;
    const uint32_t index = symbol_use(builder, code)->function;
    return index == NONE ? NULL : &builder->code->functions.items[index];
}

static void mark_left_alone(struct builder *builder, uint32_t index,
                            const struct format_left_alone *entry)
{
    struct binary *binary = binary_of(builder, index);
    const struct symbol_id code = {index, binary_symbol_starting(binary, entry->address)};
    if (code.symbol == NONE || code_origin(builder, code).hot != code.symbol)
        return;
    struct function *row = row_of(builder, code);
    if (row == NULL || calls_hook(binary, code.symbol) ||
        (is_no_function(binary, entry) && entry->reason != FORMAT_REASON_PART))
        return;
    if (row->left_alone == FORMAT_REASON_NONE || row->left_alone == FORMAT_REASON_PART)
        row->left_alone = entry->reason;
    if (row->flags & FUNCTION_COUNTED) /* by another of its clones */
        row->flags |= FUNCTION_PARTLY_COUNTED;
}

void counting_mark_functions(struct builder *builder, uint32_t index)
{
    struct build *build = build_of(builder, index);
    VECTOR_EACH (address, build->loaded_slots) {
        const uint32_t row = function_of(
            builder, (struct symbol_id){index, binary_symbol_at(&build->binary, *address)});
        builder->code->functions.items[row].flags |= FUNCTION_MISSES_LIBRARY_CALLS;
    }
    if (!build->patched)
        return;
    for (uint32_t i = 0; i < build->uses.count; i++) {
        if (build->uses.items[i].function == NONE)
            continue;
        struct function *row = &builder->code->functions.items[build->uses.items[i].function];
        /* Where the file is gone, only its arcs show that a function was patched. */
        if (build->binary.code != NULL ? was_patched(build, i) : row->flags & FUNCTION_COUNTED)
            row->flags |= FUNCTION_COUNTED | (calls_hook(&build->binary, i) ? 0 : FUNCTION_PATCHED);
    }
    VECTOR_EACH (entry, build->left_alone)
        mark_left_alone(builder, index, entry);
}
