/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Gives each function or owner a row, and adds the samples and calls up by row. */
#include "model/overview/rollup.h"

#include <ctype.h>
#include <string.h>

#include "model/amount.h"
#include "model/components.h"
#include "model/overview/authorship.h"

struct rolling {
    struct rollup *rollup;
    const struct profile *profile;
    bool by_thread;
    uint32_t *row_of; /* by owner or by function */
    struct map by_name;
};

/* Frees the name. */
static uint32_t row_named(struct rolling *rolling, char *name)
{
    const char *pooled = string_pool_add(&rolling->rollup->names, name);
    free(name);
    uint32_t *row = map_entry(&rolling->by_name, (uintptr_t)pooled, 0);
    if (*row == NONE)
        *row = VECTOR_PUSH(rolling->rollup->rows, {.name = pooled});
    return *row;
}

/* "worker" for worker-12. A name that is only a number stays whole. */
static char *thread_kind(const char *name)
{
    size_t length = strlen(name);
    while (length > 0 && isdigit((unsigned char)name[length - 1]))
        length--;
    while (length > 0 && name[length] != '\0' && strchr(" -_#:/.", name[length - 1]) != NULL)
        length--;
    return length > 0 ? string_format("%.*s", (int)length, name)
                      : string_copy(*name != '\0' ? name : "<unnamed>");
}

static void group_owners(struct rolling *rolling)
{
    const struct profile *profile = rolling->profile;
    uint32_t *rows = NEW_ARRAY(uint32_t, profile->threads.count);
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        rows[i] = row_named(rolling, thread_kind(profile->threads.items[i].name));
        rolling->rollup->rows.items[rows[i]].threads++;
    }
    rolling->row_of = NEW_ARRAY(uint32_t, profile->owners.count);
    for (uint32_t i = 0; i < profile->owners.count; i++) {
        const uint32_t thread = profile->owners.items[i].thread;
        rolling->row_of[i] =
            thread != NONE ? rows[thread] : row_named(rolling, string_copy("<no known thread>"));
    }
    free(rows);
}

/* The base name of each module, or the path of those that share one. */
static const char **label_modules(const struct code *code)
{
    const char **labels = NEW_ARRAY(const char *, code->modules.count);
    struct map first_bearers = {0};
    for (uint32_t i = 0; i < code->modules.count; i++) {
        const struct module *module = &code->modules.items[i];
        uint32_t *first = map_entry(&first_bearers, (uintptr_t)module->name, 0);
        labels[i] = *first == NONE ? module->name : module->path;
        if (*first == NONE)
            *first = i;
        else
            labels[*first] = code->modules.items[*first].path;
    }
    map_free(&first_bearers);
    return labels;
}

static void group_functions(struct rolling *rolling, enum rollup_key key)
{
    const struct code *code = rolling->profile->code;
    const char **modules = label_modules(code);
    rolling->row_of = NEW_ARRAY(uint32_t, code->functions.count);
    for (uint32_t i = 0; i < code->functions.count; i++) {
        const struct function *function = &code->functions.items[i];
        const char *file = profile_function_file(rolling->profile, i);
        char *name = function->module == NONE ? string_copy(function->name)
                     : key == ROLLUP_MODULE   ? string_copy(modules[function->module])
                     : file != NULL           ? string_copy(file)
                                    : string_format("<no file> [%s]", modules[function->module]);
        rolling->row_of[i] = row_named(rolling, name);
    }
    free(modules);
}

static struct rollup_row *row_for(const struct rolling *rolling, uint32_t function, uint32_t owner)
{
    return &rolling->rollup->rows.items[rolling->row_of[rolling->by_thread ? owner : function]];
}

static void add_samples_and_calls(const struct rolling *rolling, const struct summary *summary)
{
    const struct profile *profile = rolling->profile;
    VECTOR_EACH (sample, profile->samples) {
        struct rollup_row *row =
            row_for(rolling, profile_node_function(profile, sample->node), sample->owner);
        row->self += sample->amount;
        row->waiting += sample->waiting;
        row->partial |= profile->code->functions.items[profile_node_function(profile, sample->node)]
                            .left_alone != 0;
    }
    bool *recursive = components_find_recursive(summary, profile->code->functions.count);
    VECTOR_EACH (call, profile->calls) {
        struct rollup_row *row = row_for(rolling, call->callee, call->owner);
        row->calls = count_sum(row->calls, call->count);
        row->counted |= call->count > 0;
        row->partial |= summary->functions[call->callee].misses_callers;
        row->recursive |= recursive[call->callee];
    }
    VECTOR_EACH (call, profile->calls)
        if (call->uncounted)
            row_for(rolling, call->callee, call->owner)->counted = false;
    VECTOR_EACH (row, rolling->rollup->rows) {
        row->partial &= row->counted;
        row->counted &= !row->partial;
    }
    free(recursive);
}

/* A sample counts once for each group on its stack. To list those quickly, each node is linked to
 * the nearest frame at or above it that is the outermost of its group. */
static void add_totals(const struct rolling *rolling, const struct summary *summary)
{
    const struct profile *profile = rolling->profile;
    const struct node *nodes = profile->nodes.items;
    enum authorship *authorship = authorship_find(profile, summary);
    uint32_t *entry = new_indexes(profile->nodes.count);
    uint32_t *outer_entry = new_indexes(profile->nodes.count);
    for (uint32_t i = 0; i < profile->nodes.count; i++) {
        const uint32_t function = profile_node_function(profile, i);
        uint32_t same = outer_entry[i] = nodes[i].parent != NONE ? entry[nodes[i].parent] : NONE;
        while (same != NONE &&
               rolling->row_of[profile_node_function(profile, same)] != rolling->row_of[function])
            same = outer_entry[same];
        entry[i] = same == NONE && authorship[function] != CODE_START_UP ? i : outer_entry[i];
    }
    VECTOR_EACH (sample, profile->samples)
        for (uint32_t at = entry[sample->node]; at != NONE; at = outer_entry[at])
            row_for(rolling, profile_node_function(profile, at), NONE)->total += sample->amount;
    VECTOR_EACH (row, rolling->rollup->rows)
        row->total = fmax(row->total, row->self);
    free(outer_entry);
    free(entry);
    free(authorship);
}

static int compare_rows(const void *left, const void *right)
{
    const struct rollup_row *a = left, *b = right;
    const int by_self = compare_amounts(b->self, a->self);
    return by_self != 0 ? by_self : strcmp(a->name, b->name);
}

void rollup_compute(struct rollup *rollup, const struct profile *profile,
                    const struct summary *summary, enum rollup_key key)
{
    *rollup = (struct rollup){.has_totals = key != ROLLUP_THREAD && !profile->estimated};
    struct rolling rolling = {
        .rollup = rollup, .profile = profile, .by_thread = key == ROLLUP_THREAD};
    if (rolling.by_thread)
        group_owners(&rolling);
    else
        group_functions(&rolling, key);
    add_samples_and_calls(&rolling, summary);
    if (rollup->has_totals)
        add_totals(&rolling, summary);
    VECTOR_KEEP(row, rollup->rows, row->self > 0 || row->total > 0 || row->calls > 0);
    VECTOR_SORT(rollup->rows, compare_rows);
    map_free(&rolling.by_name);
    free(rolling.row_of);
}

void rollup_free(struct rollup *rollup)
{
    VECTOR_FREE(rollup->rows);
    string_pool_free(&rollup->names);
}
