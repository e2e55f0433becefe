/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Folded stacks, for flamegraph.pl and speedscope: frames joined by semicolons, then a number. */
#include <inttypes.h>

#include "support/memory.h"
#include "views/amount.h"
#include "views/export_names.h"
#include "views/tree_choice.h"

#define MICROSECONDS_PER_SECOND 1e6

struct stack_text {
    VECTOR(char) bytes;
    uint32_t *lengths; /* by depth */
};

static void append(struct stack_text *stack, const char *text)
{
    for (; *text != '\0'; text++)
        VECTOR_PUSH(stack->bytes, *text);
}

static void append_frame(struct stack_text *stack, const char *name)
{
    if (stack->bytes.count > 0)
        append(stack, ";");
    for (; *name != '\0'; name++)
        append(stack, *name == ';' ? "\\x3b" : (char[]){*name, '\0'});
}

static void write_stacks(const struct call_tree *tree, const struct profile *profile, bool by_calls,
                         FILE *out)
{
    struct stack_text stack = {.lengths = NEW_ARRAY(uint32_t, tree->nodes.count)};
    struct display_names names;
    export_names_create(&names, profile);

    /* The format has no place for a unit. A unit other than time is written as the outermost
     * frame. */
    if (by_calls || !profile_is_time(profile)) {
        char *unit = string_format("[%s]", by_calls ? "calls" : profile_unit(profile));
        append_frame(&stack, unit);
        free(unit);
    }
    stack.lengths[0] = stack.bytes.count;
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        const struct tree_node *node = &tree->nodes.items[i];
        stack.bytes.count = stack.lengths[node->depth - 1];
        append_frame(&stack, names.names[node->function]);
        stack.lengths[node->depth] = stack.bytes.count;

        const int64_t value = amount_integer(profile, node->self + node->omitted,
                                             by_calls ? 1 : MICROSECONDS_PER_SECOND);
        if (value > 0) {
            fwrite(stack.bytes.items, 1, stack.bytes.count, out);
            fprintf(out, " %" PRId64 "\n", value);
        }
    }
    display_names_free(&names);
    VECTOR_FREE(stack.bytes);
    free(stack.lengths);
}

static bool has_partial_count(const struct call_tree *tree)
{
    VECTOR_EACH (node, tree->nodes)
        if (node->flags & TREE_PARTIAL)
            return true;
    return false;
}

static bool folded_write(const struct report *report, FILE *out, struct error *error)
{
    (void)error;
    struct call_tree_options options = tree_options(report, tree_by_calls(report), 0);
    options.from_focus = false;
    struct call_tree tree;
    call_tree_build(&tree, report->profile, report->summary, &options);
    write_stacks(&tree, report->profile, options.by_calls, out);

    const char *shortfall = tree_shortfall(report, options.by_calls);
    if (shortfall != NULL)
        warning("%s", shortfall);
    if (options.by_calls && has_partial_count(&tree))
        warning("some functions are partly counted, so their calls here are not all of them");
    char *omissions = tree_omissions(&tree, &options);
    if (omissions != NULL)
        warning("%s", omissions);
    free(omissions);
    call_tree_free(&tree);
    return true;
}

const struct view view_folded = {
    .name = "folded",
    .extension = ".folded",
    .file_pattern = "*.collapsed",
    .help = "one line for each stack, for speedscope and flamegraph.pl",
    .parts = PARTS_AS_ROOTS,
    .write = folded_write,
};
