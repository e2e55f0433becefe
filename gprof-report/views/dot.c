/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The call graph for Graphviz: counts on the edges, and heat as colour. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "model/names/display_names.h"
#include "model/tree/pruned_graph.h"
#include "support/memory.h"
#include "support/text.h"
#include "views/amount.h"
#include "views/header.h"
#include "views/parts.h"
#include "views/tree_choice.h"

#define DEFAULT_THRESHOLD 0.005

enum {
    DEFAULT_TOP = 150, /* dot takes minutes over many more, and nobody reads the result */
    NAME_COLUMNS = 60,
    CAPTION_COLUMNS = 110,
    TOOLTIP_COLUMNS = 1000, /* dot refuses a long run of text without a break */
};

struct drawing {
    FILE *out;
    struct display_names names, short_names;
    uint32_t part; /* keeps the nodes of different parts apart */
    const struct report *report;
    struct call_tree_options options;
    struct pruned_graph graph;
    double most_calls;
};

/* For the inside of a quoted string. `line_end` comes after about every `columns` characters. */
static void write_escaped(FILE *out, const char *text, size_t columns, const char *line_end)
{
    char *safe = text_for_terminal(text);
    size_t column = 0;
    for (const char *at = safe, *end = safe + strlen(safe); at < end; column++) {
        uint32_t code;
        const size_t length = text_decode(at, (size_t)(end - at), &code);
        if ((column >= columns && at[-1] == ' ') || column >= columns + columns / 4) {
            fputs(line_end, out);
            column = 0;
        }
        if (code == '"' || code == '\\')
            fprintf(out, "\\%c", (char)code);
        else if (code == '&')
            fputs("&amp;", out);
        else if (code == 0xfffe || code == 0xffff) /* dot would copy them into its SVG */
            fputs("&#xfffd;", out);
        else
            fwrite(at, 1, length, out);
        at += length;
    }
    free(safe);
}

/* How hot a colour to use, from 0 to 1. The scale is not linear, because counts span orders of
 * magnitude and small shares of time must still show. */
static double heat_of(const struct drawing *drawing, double amount, uint64_t calls)
{
    if (drawing->options.by_calls)
        return fmin(1, log1p((double)calls) / log1p(fmax(drawing->most_calls, 1)));
    return sqrt(fmin(1, percent_of(amount, drawing->report->summary->amount) / 100));
}

/* Blue through yellow to red, scaled by `brightness`. */
static void write_colour(FILE *out, const char *attribute, double heat, double brightness)
{
    static const double stops[][3] = {
        {200, 222, 245}, {255, 240, 170}, {253, 174, 97}, {240, 96, 76}};
    const size_t last = LENGTH_OF(stops) - 1;
    const double position = heat * (double)last;
    const size_t low = heat < 1 ? (size_t)position : last - 1;
    fprintf(out, ", %s=\"#", attribute);
    for (int i = 0; i < 3; i++) {
        const double value =
            stops[low][i] + (position - (double)low) * (stops[low + 1][i] - stops[low][i]);
        fprintf(out, "%02x", (unsigned)lround(value * brightness));
    }
    fputc('"', out);
}

static void write_node(const struct drawing *drawing, uint32_t function)
{
    const struct summary *summary = drawing->report->summary;
    const struct function_total *total = &summary->functions[function];
    FILE *out = drawing->out;
    fprintf(out, "  f%u_%u [label=\"", drawing->part, function);
    write_escaped(out, drawing->short_names.names[function], NAME_COLUMNS, "\\n");
    if (!drawing->options.by_calls) {
        fprintf(out, "\\ntotal %.1f%% (%s)", percent_of(total->total, summary->amount),
                amount_text(drawing->report->profile, total->total).text);
        if (total->self > 0)
            fprintf(out, "\\nself %.1f%%", percent_of(total->self, summary->amount));
    }
    if (HAS_CALLS(total))
        fprintf(out, "\\n%s", amount_calls(total->calls, total->partial).text);
    fputs("\", tooltip=\"", out);
    write_escaped(out, drawing->names.names[function], TOOLTIP_COLUMNS, "\\\n");
    fputc('"', out);
    const double heat = heat_of(drawing, total->total, KNOWN_CALLS(total));
    write_colour(out, "fillcolor", heat, 1);
    write_colour(out, "color", heat, 0.7);
    /* Where the time is spent stands out from what only leads there. */
    if (!drawing->options.by_calls)
        fprintf(out, ", fontsize=%.0f", 11 + 9 * heat_of(drawing, total->self, 0));
    fputs("];\n", out);
}

static void write_edge(const struct drawing *drawing, const struct arc *arc)
{
    FILE *out = drawing->out;
    const bool timed = !drawing->options.by_calls && arc->total > 0;
    fprintf(out, "  f%u_%u -> f%u_%u [label=\"", drawing->part, arc->caller, drawing->part,
            arc->callee);
    if (timed)
        fprintf(out, " %.1f%%", percent_of(arc->total, drawing->report->summary->amount));
    if (HAS_CALLS(arc))
        fprintf(out, "%s %s", timed ? "\\n" : "", amount_calls(arc->calls, arc->partial).text);
    const double heat = heat_of(drawing, arc->total, KNOWN_CALLS(arc));
    fprintf(out, "\", penwidth=%.1f", 0.8 + 3 * heat * heat);
    write_colour(out, "color", heat, 0.75);
    fputs(HAS_CALLS(arc) ? "];\n" : ", style=dashed];\n", out);
}

static void write_caption_line(const struct drawing *drawing, const char *text)
{
    write_escaped(drawing->out, text, CAPTION_COLUMNS, "\\l");
    fputs("\\l", drawing->out);
}

static void write_omissions(const struct drawing *drawing)
{
    const struct pruned_graph *graph = &drawing->graph;
    if (graph->functions_left_out == 0 && graph->arcs_left_out == 0)
        return;
    fprintf(drawing->out, "Left out: %u function%s and %u arc%s, by --threshold=%g",
            graph->functions_left_out, text_plural(graph->functions_left_out), graph->arcs_left_out,
            text_plural(graph->arcs_left_out), 100 * drawing->options.threshold);
    if (drawing->options.max_nodes != 0)
        fprintf(drawing->out, " --top=%u", drawing->options.max_nodes);
    if (drawing->options.max_depth != 0)
        fprintf(drawing->out, " --depth=%u", drawing->options.max_depth);
    fputs(".\\l", drawing->out);
}

static void write_caption(const struct drawing *drawing)
{
    const struct report *report = drawing->report;
    fputs("  label=\"", drawing->out);
    if (report->part != NULL)
        write_caption_line(drawing, report->part->title);
    fprintf(drawing->out, "Call graph by %s. A dashed arc has no count.\\l",
            drawing->options.by_calls ? "counted calls" : amount_title(report->profile));
    struct header header;
    header_compose(&header, report);
    VECTOR_EACH (line, header.lines)
        write_caption_line(drawing, line->text);
    header_free(&header);

    /* The sentence about missing stacks does not apply here: a graph can be drawn from estimates,
     * and the header says that it is. */
    const bool lacks_only_stacks = !drawing->options.by_calls && report->summary->signals > 0;
    const char *shortfall = tree_shortfall(report, drawing->options.by_calls);
    if (shortfall != NULL && !lacks_only_stacks)
        write_caption_line(drawing, shortfall);
    write_omissions(drawing);
    fputs("\";\n", drawing->out);
}

static bool write_graph(const struct report *report, void *context)
{
    struct drawing *drawing = context;
    drawing->report = report;
    drawing->options = tree_options(report, tree_by_calls(report), DEFAULT_THRESHOLD);
    if (drawing->options.max_nodes == 0 && !report->options->has_threshold)
        drawing->options.max_nodes = DEFAULT_TOP;
    pruned_graph_build(&drawing->graph, report->profile, report->summary, &drawing->options);
    drawing->most_calls = 0;
    VECTOR_EACH (function, drawing->graph.functions)
        if (HAS_CALLS(&report->summary->functions[*function]))
            drawing->most_calls =
                fmax(drawing->most_calls, (double)report->summary->functions[*function].calls);

    if (report->part != NULL)
        fprintf(drawing->out, "subgraph cluster_%u {\n", drawing->part);
    write_caption(drawing);
    VECTOR_EACH (function, drawing->graph.functions)
        write_node(drawing, *function);
    VECTOR_EACH (arc, drawing->graph.arcs)
        write_edge(drawing, &report->summary->arcs.items[*arc]);
    if (report->part != NULL)
        fputs("}\n", drawing->out);
    pruned_graph_free(&drawing->graph);
    drawing->part++;
    return true;
}

static bool dot_write(const struct report *report, FILE *out, struct error *error)
{
    (void)error;
    struct drawing drawing = {.out = out};
    display_source_names_create(&drawing.names, report->profile, 0);
    display_source_names_create(&drawing.short_names, report->profile,
                                report->options->full_names ? 0 : NAME_COLUMNS);
    fprintf(out,
            "digraph profile {\n"
            "  graph [fontname=\"Helvetica\", fontsize=11, labelloc=t, labeljust=l, ranksep=0.3, "
            "rankdir=%s];\n"
            "  node [fontname=\"Helvetica\", fontsize=11, shape=box, margin=\"0.18,0.06\", "
            "style=\"filled,rounded\"];\n"
            "  edge [fontname=\"Helvetica\", fontsize=10];\n",
            report->options->invert ? "BT" : "TB");
    report_each_part(report, write_graph, &drawing);
    fputs("}\n", out);
    display_names_free(&drawing.short_names);
    display_names_free(&drawing.names);
    return true;
}

const struct view view_dot = {
    .name = "dot",
    .extension = ".dot",
    .file_pattern = "*.gv",
    .help = "the call graph, for Graphviz",
    .parts = PARTS_OWN_WAY,
    .write = dot_write,
};
