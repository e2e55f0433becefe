/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Prepares the labels of the rows, and the unit, for the text view. */
#include "views/text/listing.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "model/gmon_layout.h"
#include "model/names/display_names.h"
#include "support/file.h"
#include "support/memory.h"
#include "support/text.h"
#include "views/amount.h"

enum { WIDTH_BESIDE_NAME = 56, LEAST_NAME_WIDTH = 24 };

static char *make_label(const struct listing *listing, const char *name, const struct line_row *row)
{
    const struct gprof_options *options = listing->options;
    if (row->source == NONE || !(options->lines || options->file_names))
        return text_for_terminal(name);
    const char *path = listing->profile->code->sources.items[row->source].path;
    if (!options->full_paths)
        path = path_base_name(path);
    char *raw = options->lines ? string_format("%s (%s:%" PRIu32 " @ %" PRIx64 ")", name, path,
                                               row->line, row->address)
                               : string_format("%s (%s:%" PRIu32 ")", name, path, row->line);
    char *label = text_for_terminal(raw);
    free(raw);
    return label;
}

static void label_rows(struct listing *listing)
{
    const struct profile *profile = listing->profile;
    struct display_names names;
    display_names_create(&names, listing->report->profile,
                         report_name_width(listing->report, WIDTH_BESIDE_NAME, LEAST_NAME_WIDTH));
    listing->labels = NEW_ARRAY(char *, listing->selection->row_count);
    for (uint32_t i = 0; i < listing->selection->row_count; i++) {
        const struct line_row row = i < profile->code->functions.count
                                        ? lines_first_row(profile, i)
                                        : listing->lines->rows.items[i];
        listing->labels[i] = make_label(listing, names.names[row.function], &row);
    }
    display_names_free(&names);
}

struct named {
    uint64_t prefix; /* the first bytes, which settle most comparisons without a cache miss */
    const char *symbol;
    const char *label;
    uint32_t function;
};

static int compare_named(const void *left, const void *right)
{
    const struct named *a = left;
    const struct named *b = right;
    if (a->prefix != b->prefix)
        return COMPARE(a->prefix, b->prefix);
    const int order = strcmp(a->symbol, b->symbol);
    return order != 0 ? order : strcmp(a->label, b->label);
}

static void rank_names(struct listing *listing)
{
    const uint32_t count = listing->profile->code->functions.count;
    struct named *sorted = NEW_ARRAY(struct named, count);
    for (uint32_t i = 0; i < count; i++) {
        const struct function *function = &listing->profile->code->functions.items[i];
        const char *symbol = function->symbol;
        sorted[i] = (struct named){0, symbol, listing->labels[i], i};
        for (int shift = 56; shift >= 0 && *symbol != '\0'; shift -= 8)
            sorted[i].prefix |= (uint64_t)(unsigned char)*symbol++ << shift;
    }
    qsort(sorted, count, sizeof *sorted, compare_named);
    listing->name_ranks = NEW_ARRAY(uint32_t, count);
    for (uint32_t rank = 0; rank < count; rank++)
        listing->name_ranks[sorted[rank].function] = rank;
    free(sorted);
}

/* The columns hold four digits before the point, so events come in thousands or more. */
static void choose_unit(struct listing *listing)
{
    const char *prefix = "";
    listing->scale = 1;
    if (!profile_is_time(listing->profile)) {
        for (const char *next = GMON_UNIT_PREFIXES;
             *next != '\0' && listing->summary->amount * listing->scale >= 10000; next++) {
            prefix = next;
            listing->scale /= 1000;
        }
    }
    snprintf(listing->unit, sizeof listing->unit, "%.1s%s", prefix, profile_unit(listing->profile));
}

void listing_open(struct listing *listing, const struct report *report, FILE *out)
{
    *listing = (struct listing){
        .report = report,
        .options = &report->options->gprof,
        .out = out,
        .top = report->options->top != 0 ? report->options->top : UINT32_MAX,
        .selection = report->selection,
        .profile = report->selection->tables.profile,
        .summary = report->selection->tables.summary,
        .lines = &report->selection->lines,
    };
    label_rows(listing);
    rank_names(listing);
    choose_unit(listing);
}

void listing_close(struct listing *listing)
{
    for (uint32_t row = 0; row < listing->selection->row_count; row++)
        free(listing->labels[row]);
    free(listing->labels);
    free(listing->name_ranks);
}

void listing_start_section(struct listing *listing)
{
    if (listing->started)
        fputs("\f\n", listing->out);
    listing->started = true;
}

void listing_write_omitted(const struct listing *listing, uint32_t count, const char *noun)
{
    if (count > listing->top)
        fprintf(listing->out, "(--top left out %" PRIu32 " more %s%s)\n", count - listing->top,
                noun, text_plural(count - listing->top));
}

void listing_write_granularity(const struct listing *listing, double amount)
{
    const struct profile *profile = listing->profile;
    fprintf(listing->out, "\ngranularity: each sample hit covers %" PRIu32 " byte(s) ",
            profile->bin_size != 0 ? profile->bin_size : 1);
    if (amount > 0)
        fprintf(listing->out, "for %.2f%% of %.2f %s\n\n",
                percent_of(fmin(profile->period, amount), amount), amount * listing->scale,
                listing->unit);
    else
        fputs("no time propagated\n\n", listing->out);
}

void listing_write_share(const struct listing *listing, FILE *out, double amount)
{
    if (amount > 0)
        fprintf(out, "%8.3f %6.2f%%", amount * listing->scale,
                percent_of(amount, listing->summary->amount));
    else
        fprintf(out, "%*s", SHARE_MARGIN, "");
}

bool listing_is_idle(const struct listing *listing, uint32_t function)
{
    const struct function_total *total = &listing->summary->functions[function];
    return !total->present && !total->misses_callers &&
           !code_left_alone(listing->profile->code, function);
}

uint64_t listing_calls(const struct function_total *total)
{
    return total->counted ? total->calls - total->calls_from_itself : 0;
}
