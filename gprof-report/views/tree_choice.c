/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns the view's options into a tree's options, and words what the tree lacks. */
#include "views/tree_choice.h"

#include "support/memory.h"
#include "support/text.h"
#include "views/amount.h"
#include "views/header.h"

bool tree_by_calls(const struct report *report)
{
    if (report->options->by != BY_DEFAULT)
        return report->options->by == BY_CALLS;
    return report->summary->signals == 0 && report->profile->calls.count > 0;
}

struct call_tree_options tree_options(const struct report *report, bool by_calls,
                                      double default_threshold)
{
    const struct view_options *asked = report->options;
    const double usual = by_calls || asked->top != 0 ? 0 : default_threshold;
    return (struct call_tree_options){
        .by_calls = by_calls,
        .invert = asked->invert,
        .from_focus = true,
        .max_nodes = asked->top,
        .max_depth = asked->depth,
        .threshold = asked->has_threshold ? asked->threshold : usual,
    };
}

const char *tree_shortfall(const struct report *report, bool by_calls)
{
    const bool sampled = report->summary->signals > 0;
    const bool counted = report->profile->calls.count > 0;
    if (!sampled && !counted)
        return "This profile has no samples and no counted calls, so there is nothing to show.";
    if (by_calls && !counted)
        return header_blames_build(report) ? "This profile has no counted calls. " COUNTING_ADVICE
                                           : "This profile has no counted calls.";
    if (!sampled)
        return by_calls ? "This profile has no samples, so this goes by counted calls."
                        : "This profile has no samples, so no function has time.";
    if (report->profile->estimated && !by_calls)
        return "This profile has no stacks, so each function stands alone, with its self time.";
    return NULL;
}

char *tree_omissions(const struct call_tree *tree, const struct call_tree_options *options)
{
    double amount = 0;
    uint32_t count = 0;
    bool reached_depth = false;
    VECTOR_EACH (node, tree->nodes) {
        reached_depth |= node->depth == options->max_depth && node->omitted_children > 0;
        amount += node->omitted;
        count += node->omitted_children;
    }
    if (count == 0)
        return NULL;
    char *text = string_format("Left out: %u subtree%s with %.2f%% of the %s, by", count,
                               text_plural(count), percent_of(amount, tree->nodes.items[0].total),
                               options->by_calls ? "calls" : "total");
    if (options->threshold > 0)
        string_append(&text, " --threshold=%g", 100 * options->threshold);
    if (options->max_depth != 0 && reached_depth)
        string_append(&text, " --depth=%u", options->max_depth);
    if (options->max_nodes != 0)
        string_append(&text, " --top=%u", options->max_nodes);
    string_append(&text, ".");
    return text;
}
