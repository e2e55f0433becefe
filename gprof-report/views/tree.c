/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The call tree, for the terminal. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "model/names/display_names.h"
#include "support/memory.h"
#include "support/text.h"
#include "views/amount.h"
#include "views/grid.h"
#include "views/header.h"
#include "views/terminal.h"
#include "views/tree_choice.h"

#define DEFAULT_THRESHOLD 0.005
#define WAITING_HEADING "off-CPU"

enum {
    BAR_CELLS = 10,
    SHORT_BAR_CELLS = 4, /* on a terminal narrower than WIDE_TERMINAL */
    WIDE_TERMINAL = 120,
    SHARE_COLUMNS = sizeof "100.0% " - 1,
    BRIEF_AMOUNT_COLUMNS = sizeof "12.3 ms" - 1,
    LEAST_NAME_COLUMNS = 16,
    NAME_WIDTH_STEP = 8, /* names are shortened once for each multiple of it */
    NAME_WIDTHS = 32,
    MAX_INDENT = 40, /* levels; after them the guides start again, so lines stay short */
};

struct glyphs {
    const char *branch, *last_branch, *trunk;
    uint32_t bar_steps; /* in one cell */
    const char *bar[9];
};

static const struct glyphs ascii_glyphs = {"+ ", "` ", "|", 1, {" ", "#"}};
static const struct glyphs unicode_glyphs = {
    "├ ", "└ ", "│", 8, {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"}};

struct printer {
    FILE *out;
    const struct report *report;
    struct call_tree_options options;
    struct call_tree tree;
    struct display_names names[NAME_WIDTHS]; /* by width, as needed; the first are whole */
    bool *recursive;                         /* NULL unless on a terminal */
    const struct glyphs *glyphs;
    bool estimates; /* by calls, with each arc's estimated time beside its count */
    int bar_cells, amount_width, calls_width;
    uint32_t room; /* columns for the guides and a name; 0 for no limit */
    uint32_t max_indent, level_columns;
    uint32_t *path; /* by depth: the nodes that lead to the current one */
    uint32_t flags_shown;
    bool marked_recursive; /* some count was */
};

static bool terminal_takes_utf8(const struct report *report)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; report->terminal_width != 0 && i < LENGTH_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value != NULL && *value != '\0')
            return strcasestr(value, "UTF-8") != NULL || strcasestr(value, "UTF8") != NULL;
    }
    return false;
}

static void set_style(const struct printer *printer, const char *parameters)
{
    if (printer->report->colour)
        fprintf(printer->out, "\033[%sm", parameters);
}

static void write_share(const struct printer *printer, double percent)
{
    const uint32_t steps = printer->glyphs->bar_steps;
    uint32_t left = (uint32_t)lround(fmin(percent, 100) / 100 * printer->bar_cells * steps);
    set_style(printer, percent >= 50 ? "31" : percent >= 10 ? "33" : "32");
    fprintf(printer->out, "%5.1f%% ", percent);
    for (int cell = 0; cell < printer->bar_cells; cell++) {
        const uint32_t filled = left < steps ? left : steps;
        fputs(printer->glyphs->bar[filled], printer->out);
        left -= filled;
    }
    set_style(printer, "0");
}

static bool shows_waiting(const struct printer *printer)
{
    return printer->report->profile->clock == FORMAT_CLOCK_WALL && !printer->options.by_calls;
}

static void write_amount(const struct printer *printer, double amount, bool shown)
{
    if (shown && printer->report->terminal_width != 0)
        fprintf(printer->out, " %*s", printer->amount_width,
                amount > 0 ? amount_brief(printer->report->profile, amount).text : "");
    else if (shown)
        fprintf(printer->out, " %*.*f", printer->amount_width,
                amount_decimals(printer->report->profile), amount);
    else
        fprintf(printer->out, " %*s", printer->amount_width, "");
}

/* What comes before the calls: the share and the amounts, of which a tree by calls has none. */
static void write_amounts(const struct printer *printer, const struct tree_node *node)
{
    const struct summary *summary = printer->report->summary;
    write_share(printer, percent_of(node->total, printer->tree.nodes.items[0].total));
    if (!printer->options.by_calls) {
        write_amount(printer, node->total, true);
        if (shows_waiting(printer))
            write_amount(printer, node->waiting, node->waiting > 0);
        if (!printer->options.invert)
            write_amount(printer, node->self, node->self > 0);
    } else if (printer->estimates && node->arc != NONE) {
        write_amount(printer, summary->arcs.items[node->arc].total, true);
    } else if (printer->estimates) {
        const bool known = node->function != NONE;
        write_amount(printer, known ? summary->functions[node->function].total : 0, known);
    }
}

static void write_calls(struct printer *printer, const struct tree_node *node)
{
    if ((node->flags & TREE_COUNTED) == 0) {
        fprintf(printer->out, " %*s  ", printer->calls_width, "");
        return;
    }
    const uint32_t shared = node->flags & TREE_SHARED, partial = node->flags & TREE_PARTIAL;
    printer->flags_shown |= shared | partial;
    /* Without an arc, the count is that of the whole function. */
    const bool recursive =
        node->arc == NONE && printer->recursive != NULL && printer->recursive[node->function];
    printer->marked_recursive |= recursive && !partial;
    fprintf(printer->out, " %*" PRIu64 "%c ", printer->calls_width, node->calls,
            partial     ? '+'
            : shared    ? '*'
            : recursive ? 'r'
                        : ' ');
}

/* Many small children can add up to something that deserves a row. */
static bool shows_omitted(const struct printer *printer, const struct tree_node *node)
{
    return node->end != (uint32_t)(node - printer->tree.nodes.items) + 1 &&
           node->omitted >= DEFAULT_THRESHOLD * printer->tree.nodes.items[0].total &&
           node->omitted > 0;
}

static bool is_last_row_of_parent(const struct printer *printer, const struct tree_node *node)
{
    const struct tree_node *parent = &printer->tree.nodes.items[node->parent];
    return node->end == parent->end && !shows_omitted(printer, parent);
}

/* Returns the columns that they took. */
static uint32_t write_guides(const struct printer *printer, uint32_t depth, bool last)
{
    if (depth == 1)
        return 0;
    const uint32_t skipped = (depth - 2) / printer->max_indent * printer->max_indent;
    set_style(printer, "2");
    const int restart = skipped > 0 ? fprintf(printer->out, "(+%u) ", skipped) : 0;
    for (uint32_t level = skipped + 2; level < depth; level++) {
        const struct tree_node *above = &printer->tree.nodes.items[printer->path[level]];
        fputs(is_last_row_of_parent(printer, above) ? " " : printer->glyphs->trunk, printer->out);
        fputs(printer->level_columns > 1 ? " " : "", printer->out);
    }
    fputs(last ? printer->glyphs->last_branch : printer->glyphs->branch, printer->out);
    set_style(printer, "0");
    return (uint32_t)restart + printer->level_columns * (depth - 2 - skipped) + strlen("+ ");
}

static const char *suffix_of(const struct printer *printer, const struct tree_node *node)
{
    if ((node->flags & TREE_ELSEWHERE) != 0)
        return (node->flags & TREE_RECURSIVE) != 0 ? " (recursive)" : " (expanded elsewhere)";
    const bool pruned =
        node->omitted_children > 0 && &printer->tree.nodes.items[node->end] == node + 1;
    if ((node->flags & TREE_FOLDED) != 0)
        return pruned ? " (recursive) ..." : " (recursive)";
    return pruned ? " ..." : "";
}

/* A shallow row has more room than a deep one, and so may spell a name more fully. */
static void write_name(struct printer *printer, uint32_t function, size_t guides,
                       const char *suffix)
{
    const size_t others = guides + strlen(suffix);
    const size_t room = MAX(printer->room, others + LEAST_NAME_COLUMNS) - others;
    const uint32_t step = printer->room == 0 ? 0 : MIN(room / NAME_WIDTH_STEP, NAME_WIDTHS - 1);
    struct display_names *names = &printer->names[step];
    if (names->names == NULL)
        display_source_names_create(names, printer->report->profile, step * NAME_WIDTH_STEP);
    const char *name = names->names[function];
    const size_t width = printer->report->terminal_width;
    if (printer->room == 0 || others + text_terminal_width(name) <= printer->room)
        text_write_terminal(printer->out, name);
    else
        terminal_write_below(printer->out, name, width, width - MIN(strlen(suffix), width));
    fprintf(printer->out, "%s\n", suffix);
}

static void write_node(struct printer *printer, const struct tree_node *node)
{
    write_amounts(printer, node);
    write_calls(printer, node);
    const size_t guides = write_guides(printer, node->depth, is_last_row_of_parent(printer, node));
    write_name(printer, node->function, guides, suffix_of(printer, node));
    printer->flags_shown |= node->flags & TREE_FOLDED;
}

static void write_omitted(struct printer *printer, const struct tree_node *parent)
{
    const struct tree_node rest = {.function = NONE,
                                   .arc = NONE,
                                   .total = parent->omitted,
                                   .waiting = parent->omitted_waiting};
    write_amounts(printer, &rest);
    write_calls(printer, &rest);
    write_guides(printer, parent->depth + 1, true);
    fprintf(printer->out, "... %u more\n", parent->omitted_children);
}

static void write_rows(struct printer *printer)
{
    const struct tree_node *nodes = printer->tree.nodes.items;
    for (uint32_t i = 1; i < printer->tree.nodes.count; i++) {
        printer->path[nodes[i].depth] = i;
        write_node(printer, &nodes[i]);
        for (uint32_t ended = i; ended != NONE && nodes[ended].end == i + 1;
             ended = nodes[ended].parent)
            if (shows_omitted(printer, &nodes[ended]))
                write_omitted(printer, &nodes[ended]);
    }
}

static void write_heading(const struct printer *printer)
{
    const struct profile *profile = printer->report->profile;
    const struct call_tree_options *options = &printer->options;
    fprintf(printer->out, "Call tree, %s, by ",
            options->invert ? "from callees to their callers" : "top down");
    if (options->by_calls)
        fprintf(printer->out, "counted calls. A share is that of the calls in a subtree.\n");
    else
        fprintf(printer->out, "%s%s.\n", amount_title(profile),
                profile_is_time(profile) && printer->report->terminal_width == 0 ? " in seconds"
                                                                                 : "");
    if (printer->estimates)
        fprintf(printer->out,
                "This profile has no stacks: totals, in %s, are estimated from the counts.\n",
                profile_unit(profile));

    fputc('\n', printer->out);
    set_style(printer, "1");
    fprintf(printer->out, "%6s %*s", "share", printer->bar_cells, "");
    if (!options->by_calls || printer->estimates)
        fprintf(printer->out, " %*s", printer->amount_width, "total");
    if (shows_waiting(printer))
        fprintf(printer->out, " %*s", printer->amount_width, WAITING_HEADING);
    if (!options->by_calls && !options->invert)
        fprintf(printer->out, " %*s", printer->amount_width, "self");
    fprintf(printer->out, " %*s  name", printer->calls_width, "calls");
    set_style(printer, "0");
    fputc('\n', printer->out);
}

static void write_notes(const struct printer *printer)
{
    char *omissions = tree_omissions(&printer->tree, &printer->options);
    const bool starred = (printer->flags_shown & TREE_SHARED) != 0;
    const bool folded = (printer->flags_shown & TREE_FOLDED) != 0;
    const bool partial = (printer->flags_shown & TREE_PARTIAL) != 0;
    if (starred || folded || partial || printer->marked_recursive || omissions != NULL)
        fputc('\n', printer->out);
    if (starred)
        fputs("* All calls from that caller, also where it was reached by another path.\n",
              printer->out);
    if (folded)
        fputs("(recursive): its inner calls are folded into this row, with their time but not "
              "their count.\n",
              printer->out);
    if (printer->marked_recursive)
        fputs(RECURSION_NOTE "\n", printer->out);
    if (partial)
        fputs(PARTIAL_NOTE "\n", printer->out);
    if (omissions != NULL)
        fprintf(printer->out, "%s\n", omissions);
    free(omissions);
}

static void fit_columns(struct printer *printer)
{
    uint64_t most_calls = 10000; /* as wide as the heading */
    VECTOR_EACH (node, printer->tree.nodes)
        most_calls = node->calls > most_calls ? node->calls : most_calls;
    printer->calls_width = snprintf(NULL, 0, "%" PRIu64, most_calls) + 1;
    printer->amount_width = snprintf(NULL, 0, "%.*f", amount_decimals(printer->report->profile),
                                     printer->report->summary->amount);
    const int heading_width = (int)strlen(shows_waiting(printer) ? WAITING_HEADING : "total");
    printer->amount_width = MAX(printer->amount_width, heading_width) + 1;
    printer->bar_cells = BAR_CELLS;
    printer->max_indent = MAX_INDENT;
    printer->level_columns = 2;
}

/* The guides may take a third of what the figures leave. A deep tree indents by one column. */
static void fit_terminal(struct printer *printer, uint32_t width)
{
    const struct call_tree_options *options = &printer->options;
    const int amounts =
        options->by_calls ? printer->estimates : 1 + shows_waiting(printer) + !options->invert;
    printer->amount_width = BRIEF_AMOUNT_COLUMNS;
    printer->bar_cells = width < WIDE_TERMINAL ? SHORT_BAR_CELLS : BAR_CELLS;
    const uint32_t figures = SHARE_COLUMNS + printer->bar_cells +
                             amounts * (1 + printer->amount_width) + printer->calls_width +
                             strlen(" * ");
    const uint32_t room = MAX(width, figures + LEAST_NAME_COLUMNS) - figures;
    uint32_t deepest = 0;
    VECTOR_EACH (node, printer->tree.nodes)
        deepest = MAX(deepest, node->depth);
    printer->max_indent = room / 3;
    printer->level_columns = 2 * deepest <= room / 3 ? 2 : 1;
    printer->room = printer->report->options->full_names ? 0 : room;
}

static bool tree_write(const struct report *report, FILE *out, struct error *error)
{
    (void)error;
    const bool estimates = report->profile->estimated && report->summary->signals > 0 &&
                           report->profile->calls.count > 0 && report->options->by == BY_DEFAULT;
    struct printer printer = {
        .out = out,
        .report = report,
        .options = tree_options(report, estimates || tree_by_calls(report), DEFAULT_THRESHOLD),
        .glyphs = terminal_takes_utf8(report) ? &unicode_glyphs : &ascii_glyphs,
        .estimates = estimates,
        .recursive = report_recursive_counts(report),
    };
    printer.options.fold_recursion = report->terminal_width != 0;
    call_tree_build(&printer.tree, report->profile, report->summary, &printer.options);
    printer.path = NEW_ARRAY(uint32_t, printer.tree.nodes.count);
    fit_columns(&printer);
    if (report->terminal_width != 0)
        fit_terminal(&printer, report->terminal_width);

    header_write(report, out);
    const char *shortfall = tree_shortfall(report, printer.options.by_calls);
    if (shortfall != NULL)
        fprintf(out, "%s\n", shortfall);
    if (printer.tree.nodes.count > 1) {
        write_heading(&printer);
        write_rows(&printer);
    }
    write_notes(&printer);

    free(printer.path);
    free(printer.recursive);
    for (size_t i = 0; i < NAME_WIDTHS; i++)
        display_names_free(&printer.names[i]);
    call_tree_free(&printer.tree);
    return true;
}

const struct view view_tree = {
    .name = "tree",
    .extension = ".tree",
    .help = "the call tree, for the terminal",
    .paged = true,
    .write = tree_write,
};
