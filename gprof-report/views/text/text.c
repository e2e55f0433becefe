/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The default view: decides which sections to print, and in what order. */
#include "cli/settings.h"
#include "views/header.h"
#include "views/text/sections.h"

enum { SECTIONS_WITH_TIME = SECTION_FLAT | SECTION_GRAPH | SECTION_SOURCE | SECTION_DISASSEMBLY };

static uint32_t text_detail(const struct settings *settings)
{
    const struct gprof_options *options = &settings->gprof;
    uint32_t detail = 0;
    if (options->lines || options->file_names || options->full_paths ||
        (options->sections & SECTION_COUNTS))
        detail |= DETAIL_LINES;
    if (options->sections & SECTION_SOURCE)
        detail |= DETAIL_SOURCE_TEXT | DETAIL_UNUSED;
    if (options->sections & (SECTION_DISASSEMBLY | SECTION_SUM))
        detail |= DETAIL_ADDRESSES;
    if (options->sections & (SECTION_FUNCTION_ORDER | SECTION_FILE_ORDER))
        detail |= DETAIL_UNUSED;
    return detail;
}

static uint32_t wanted_sections(const struct report *report)
{
    const struct gprof_options *options = &report->settings->gprof;
    if (options->sections != 0)
        return options->sections;
    return (SECTION_FLAT | (report->summary->arcs.count != 0 ? SECTION_GRAPH : 0)) &
           ~options->declined;
}

static void write_tables(struct listing *listing, uint32_t sections)
{
    const bool traditional = listing->options->traditional;
    const bool has_graph = sections & SECTION_GRAPH;
    struct graph graph = {0};
    if (has_graph || traditional)
        graph_build(&graph, listing);
    if (has_graph && traditional)
        graph_write(listing, &graph);
    if (sections & SECTION_FLAT) {
        flat_write(listing, &graph);
        if (listing->profile.clock == FORMAT_CLOCK_WALL)
            waits_write(listing);
    }
    if (has_graph && !traditional)
        graph_write(listing, &graph);
    if (has_graph)
        index_write(listing, &graph);
    graph_free(&graph);
}

static bool text_write(const struct report *report, FILE *out, struct error *error)
{
    (void)error;
    const uint32_t sections = wanted_sections(report);
    struct listing listing;
    listing_open(&listing, report, out,
                 report->settings->gprof.lines || (sections & SECTION_SOURCE));
    if (sections & SECTIONS_WITH_TIME)
        header_write(report, out);
    write_tables(&listing, sections);
    listing_close(&listing);
    return true;
}

const struct view view_text = {
    .name = "text",
    .extension = ".txt",
    .help = "GNU gprof's tables: the flat profile and the call graph",
    .detail = text_detail,
    .write = text_write,
};
