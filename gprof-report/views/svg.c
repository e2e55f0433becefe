/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A flame graph as one picture. It is complete without its script, so it shows wherever images do.
 * Opened in a browser, html/picture/picture.js adds zoom and search. */
#include <inttypes.h>
#include <string.h>

#include "model/names/display_names.h"
#include "model/names/short_name.h"
#include "support/memory.h"
#include "support/text.h"
#include "views/amount.h"
#include "views/header.h"
#include "views/html/warnings.h"
#include "views/tree_choice.h"

/* The script element, made by html/embed.sh. */
extern const unsigned char picture_template[];

#define ROOT_NAME "all"
#define DEFAULT_THRESHOLD 0.0005 /* about half a pixel */
#define CHARACTER_WIDTH 6.65     /* of an 11-pixel monospace font */

enum {
    PAGE_WIDTH = 1200,
    MARGIN = 12,
    GRAPH_WIDTH = PAGE_WIDTH - 2 * MARGIN,
    TITLE_HEIGHT = 34,
    ROW_HEIGHT = 17,
    BASELINE = 12, /* of a row's text, below its top */
    LINE_COLUMNS = 176,
    SHORT_NAME_COLUMNS = 48,
    DEFAULT_DEPTH = 200, /* a taller picture is of no use, and some viewers refuse it */
};

struct picture {
    FILE *out;
    const struct report *report;
    struct call_tree_options options;
    struct call_tree tree;
    struct display_names names, short_names;
    struct header header;
    uint32_t graph_top, rows;
};

/* NULL for a character that may stand for itself, both in text and in an attribute. */
static const char *entity_for(uint32_t code)
{
    switch (code) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    case '"':
        return "&quot;";
    case 0xfffe:
    case 0xffff:
        return "&#xfffd;"; /* XML forbids these two */
    default:
        return NULL;
    }
}

/* Writes at most `columns` characters of text that is already safe for a terminal, and returns
 * where it stopped. With no `out` it only finds that place. */
static const char *write_xml(FILE *out, const char *text, size_t columns)
{
    for (size_t left = strlen(text); left > 0 && columns > 0; columns--) {
        uint32_t code;
        const size_t length = text_decode(text, left, &code);
        const char *entity = entity_for(code);
        if (out != NULL && entity != NULL)
            fputs(entity, out);
        else if (out != NULL)
            fwrite(text, 1, length, out);
        text += length;
        left -= length;
    }
    return text;
}

static void write_fitted(FILE *out, const char *text, size_t columns)
{
    char *safe = text_for_terminal(text);
    if (*write_xml(NULL, safe, columns) == '\0') {
        write_xml(out, safe, columns);
    } else {
        write_xml(out, safe, columns - 1);
        fputs("…", out);
    }
    free(safe);
}

/* The executable is warm and each library has a cool hue. Names vary the shade, to show edges. */
static void write_fill(const struct picture *picture, uint32_t index)
{
    static const uint8_t libraries[][3] = {{126, 180, 230}, {130, 200, 150}, {184, 160, 224},
                                           {110, 200, 200}, {176, 200, 110}, {216, 156, 200}};
    static const uint8_t executable[3] = {230, 150, 70}, neutral[3] = {195, 195, 195};
    const struct profile *profile = picture->report->profile;
    const struct function *function = index == NONE ? NULL : &profile->code->functions.items[index];
    const uint8_t *base = neutral;
    uint32_t hash = 0;
    if (function != NULL && function->module != NONE) {
        base = profile->code->modules.items[function->module].executable
                   ? executable
                   : libraries[function->module % LENGTH_OF(libraries)];
        for (const char *byte = function->name; *byte != '\0'; byte++)
            hash = hash * 31 + (uint8_t)*byte;
    }
    const uint32_t shade = hash % 25;
    fprintf(picture->out, "#%02x%02x%02x", base[0] + shade,
            base[1] + (base == executable ? hash / 25 % 56 : shade), base[2] + shade);
}

static void write_tooltip(const struct picture *picture, const struct tree_node *node,
                          const char *name)
{
    const struct profile *profile = picture->report->profile;
    FILE *out = picture->out;
    fputs("<title>", out);
    write_fitted(out, name, SIZE_MAX);
    if (picture->options.by_calls)
        fprintf(out, " (%.0f calls in its subtree", node->total);
    else
        fprintf(out, " (%s", amount_text(profile, node->total).text);
    fprintf(out, ", %.2f%%", percent_of(node->total, picture->tree.nodes.items[0].total));
    if (node->waiting > 0)
        fprintf(out, "; off-CPU %s", amount_text(profile, node->waiting).text);
    if (!picture->options.by_calls && !picture->options.invert && node->self > 0)
        fprintf(out, "; self %s", amount_text(profile, node->self).text);
    if ((node->flags & TREE_COUNTED) != 0)
        fprintf(out, "; %s%s", amount_calls(node->calls, node->flags & TREE_PARTIAL).text,
                (node->flags & TREE_SHARED) != 0 ? " from this caller, on all paths" : "");
    fputs(")</title>", out);
}

/* Without template arguments and parameters. The caller frees it. */
static char *bare_name(const struct picture *picture, uint32_t index)
{
    const struct function *function = &picture->report->profile->code->functions.items[index];
    return function->module == NONE
               ? string_copy(function->name)
               : short_name(function_source_name(function), (struct name_form){0});
}

/* The fullest spelling that fits. A C++ name says most at its end, so it loses its scope last of
 * all, and from the left. The caller frees it. */
static char *fitting_name(const struct picture *picture, uint32_t function, size_t columns)
{
    const char *shortened = picture->short_names.names[function];
    if (text_terminal_width(picture->names.names[function]) <= columns)
        return string_copy(picture->names.names[function]);
    if (text_terminal_width(shortened) <= columns || picture->report->options->full_names)
        return string_copy(shortened);

    char *bare = bare_name(picture, function);
    for (const char *scope; text_terminal_width(bare) > columns && (scope = strstr(bare, "::"));)
        memmove(bare, scope + 2, strlen(scope + 2) + 1);
    return bare;
}

static void write_label(const struct picture *picture, const struct tree_node *node, size_t columns)
{
    char *name = node->function == NONE ? string_copy(ROOT_NAME)
                                        : fitting_name(picture, node->function, columns);
    write_fitted(picture->out, name, columns);

    char figures[64];
    int length = snprintf(figures, sizeof figures, "  %.1f%%",
                          percent_of(node->total, picture->tree.nodes.items[0].total));
    if ((node->flags & (TREE_COUNTED | TREE_SHARED)) == TREE_COUNTED)
        length += snprintf(figures + length, sizeof figures - (size_t)length, ", %s",
                           amount_calls(node->calls, node->flags & TREE_PARTIAL).text);
    if (text_terminal_width(name) + (size_t)length <= columns)
        fprintf(picture->out, "<tspan fill-opacity=\"0.6\">%s</tspan>", figures);
    free(name);
}

static void write_attribute(FILE *out, const char *key, const char *value)
{
    fprintf(out, " %s=\"", key);
    write_fitted(out, value, SIZE_MAX);
    fputc('"', out);
}

/* What the script needs to place and label the box at any zoom. */
static void write_box_data(const struct picture *picture, const struct tree_node *node, double x,
                           double width)
{
    const char *name =
        node->function == NONE ? ROOT_NAME : picture->short_names.names[node->function];
    fprintf(picture->out, " data-place=\"%u %.7f %.7f\"", node->depth, (x - MARGIN) / GRAPH_WIDTH,
            width / GRAPH_WIDTH);
    write_attribute(picture->out, "data-name", name);
    if (node->function == NONE)
        return;
    char *bare = bare_name(picture, node->function);
    if (strcmp(bare, name) != 0)
        write_attribute(picture->out, "data-bare", bare);
    free(bare);
}

static void write_box(const struct picture *picture, const struct tree_node *node, double x,
                      double width)
{
    const uint32_t row = picture->options.invert ? node->depth : picture->rows - 1 - node->depth;
    const uint32_t y = picture->graph_top + row * ROW_HEIGHT;
    const char *name = node->function == NONE ? ROOT_NAME : picture->names.names[node->function];
    fputs("<g", picture->out);
    write_box_data(picture, node, x, width);
    fputc('>', picture->out);
    write_tooltip(picture, node, name);
    fprintf(picture->out, "<rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" rx=\"2\" fill=\"",
            x, y, width > 2 ? width - 0.5 : width, ROW_HEIGHT - 1);
    write_fill(picture, node->function);
    fputs("\"/>", picture->out);
    const double columns = (width - 6) / CHARACTER_WIDTH;
    if (columns >= 3) {
        fprintf(picture->out, "<text x=\"%.2f\" y=\"%u\">", x + 3, y + BASELINE);
        write_label(picture, node, (size_t)columns);
        fputs("</text>", picture->out);
    }
    fputs("</g>\n", picture->out);
}

static void write_boxes(const struct picture *picture)
{
    const double scale = GRAPH_WIDTH / picture->tree.nodes.items[0].total;
    double *next_x = NEW_ARRAY(double, picture->rows + 1); /* by depth */
    next_x[0] = MARGIN;
    VECTOR_EACH (node, picture->tree.nodes) {
        if (node->total <= 0)
            continue;
        const double x = next_x[node->depth];
        write_box(picture, node, x, node->total * scale);
        next_x[node->depth] += node->total * scale;
        next_x[node->depth + 1] = x;
    }
    free(next_x);
}

/* Returns the y below the last line. With no `out` it only measures. */
static uint32_t write_header_lines(const struct picture *picture, FILE *out)
{
    uint32_t y = TITLE_HEIGHT;
    VECTOR_EACH (line, picture->header.lines) {
        char *safe = text_for_terminal(line->text);
        for (const char *rest = safe; *rest != '\0'; y += ROW_HEIGHT) {
            if (out != NULL)
                fprintf(out, "<text x=\"%d\" y=\"%u\" fill=\"%s\">", MARGIN, y + BASELINE,
                        line->caution ? "#9a4a00" : "#555555");
            rest = write_xml(out, rest, LINE_COLUMNS);
            if (out != NULL)
                fputs("</text>\n", out);
        }
        free(safe);
    }
    return y;
}

static void compose_header(struct picture *picture)
{
    header_compose(&picture->header, picture->report);
    header_add_warnings(&picture->header);
    const char *shortfall = tree_shortfall(picture->report, picture->options.by_calls);
    if (shortfall != NULL)
        VECTOR_PUSH(picture->header.lines, {string_copy(shortfall), true});
    char *omissions = tree_omissions(&picture->tree, &picture->options);
    if (omissions != NULL)
        VECTOR_PUSH(picture->header.lines, {omissions, false});
}

static void write_picture(const struct picture *picture)
{
    const uint32_t height = picture->graph_top + picture->rows * ROW_HEIGHT + MARGIN;
    fprintf(picture->out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
            "viewBox=\"0 0 %d %u\" font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\" "
            "font-size=\"11\" xml:space=\"preserve\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n"
            "<text x=\"%d\" y=\"24\" font-size=\"16\" font-weight=\"bold\">%s graph of %s</text>\n",
            PAGE_WIDTH, height, PAGE_WIDTH, height, MARGIN,
            picture->options.invert ? "Inverted flame" : "Flame",
            picture->options.by_calls ? "counted calls" : amount_title(picture->report->profile));
    write_header_lines(picture, picture->out);
    if (picture->tree.nodes.items[0].total > 0) {
        write_boxes(picture);
        fputs((const char *)picture_template, picture->out);
    }
    fputs("</svg>\n", picture->out);
}

static bool svg_write(const struct report *report, FILE *out, struct error *error)
{
    (void)error;
    struct picture picture = {
        .out = out,
        .report = report,
        .options = tree_options(report, tree_by_calls(report), DEFAULT_THRESHOLD),
    };
    if (!report->options->has_threshold)
        picture.options.threshold = DEFAULT_THRESHOLD;
    if (picture.options.max_depth == 0)
        picture.options.max_depth = DEFAULT_DEPTH;
    call_tree_build(&picture.tree, report->profile, report->summary, &picture.options);
    VECTOR_EACH (node, picture.tree.nodes)
        if (node->total > 0 && node->depth >= picture.rows)
            picture.rows = node->depth + 1;
    display_source_names_create(&picture.names, report->profile, 0);
    display_source_names_create(&picture.short_names, report->profile,
                                report->options->full_names ? 0 : SHORT_NAME_COLUMNS);
    compose_header(&picture);
    picture.graph_top = write_header_lines(&picture, NULL) + MARGIN;

    write_picture(&picture);
    header_free(&picture.header);
    display_names_free(&picture.short_names);
    display_names_free(&picture.names);
    call_tree_free(&picture.tree);
    return true;
}

const struct view view_svg = {
    .name = "svg",
    .extension = ".svg",
    .help = "a flame graph, as a picture that zooms and searches in a browser",
    .parts = PARTS_AS_ROOTS,
    .write = svg_write,
};
