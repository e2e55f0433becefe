/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Parses gmon.out, in GNU's tagged layout and in the two BSD ones. */
#include "read/gmon_records.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "model/gmon_layout.h"
#include "support/cursor.h"
#include "support/memory.h"

struct parser {
    const struct gmon_input *input;
    struct gmon_records *records;
    struct error *error;
    struct cursor cursor;
    size_t record_offset;
    size_t word; /* the size of an address */
};

static bool need(struct parser *parser, uint64_t size, const char *what)
{
    if (size <= cursor_left(&parser->cursor))
        return true;
    return fail(
        parser->error,
        "%s: cut short or damaged: the %s at offset %zu needs %" PRIu64 " more bytes, %zu remain",
        parser->input->path, what, parser->record_offset, size, cursor_left(&parser->cursor));
}

static bool damaged(struct parser *parser, const char *cause)
{
    return fail(parser->error, "%s: damaged at offset %zu: %s", parser->input->path,
                parser->record_offset, cause);
}

/* Relies on an earlier need(). */
static uint64_t take(struct parser *parser, size_t size)
{
    return cursor_unsigned(&parser->cursor, size);
}

static bool skip_string(struct parser *parser)
{
    return cursor_string(&parser->cursor) != NULL ||
           damaged(parser, "a name in the basic-block record has no end");
}

/* Sets the clock, and the period for a rate of one. */
static bool recognize_unit(const char *unit, struct gmon_histogram *histogram)
{
    static const char prefixes[] = GMON_UNIT_PREFIXES;
    histogram->period = 1;
    if (strcmp(unit, "seconds") == 0 || unit[0] == '\0')
        return true;
    const char *prefix = strchr(prefixes, unit[0]);
    if (prefix != NULL) {
        histogram->period = pow(1000, (double)(prefix - prefixes + 1));
        unit++;
    }
    for (uint32_t clock = FORMAT_CLOCK_PAGE_FAULTS; clock < FORMAT_CLOCK_COUNT; clock++) {
        if (strcmp(unit, clock_name(clock)) == 0) {
            histogram->clock = (enum format_clock)clock;
            return true;
        }
    }
    return false;
}

static bool take_bins(struct parser *parser, struct gmon_histogram *histogram, uint64_t rate)
{
    if (histogram->shape.high < histogram->shape.low)
        return damaged(parser, "the histogram ends before it starts");
    if (histogram->shape.high == histogram->shape.low && histogram->shape.bin_count != 0)
        return damaged(parser, "the histogram has bins but covers no address");
    if (rate == 0)
        return damaged(parser, "the histogram's sampling rate is zero");
    if (!need(parser, 2 * (uint64_t)histogram->shape.bin_count, "histogram"))
        return false;
    histogram->period /= (double)rate;
    histogram->bins = cursor_bytes(&parser->cursor, 2 * (size_t)histogram->shape.bin_count);
    VECTOR_PUSH(parser->records->histograms, *histogram);
    return true;
}

static bool parse_histogram(struct parser *parser)
{
    if (!need(parser, 2 * parser->word + 8 + GMON_UNIT_SIZE + 1, "histogram"))
        return false;
    struct gmon_histogram histogram = {0};
    histogram.shape.low = take(parser, parser->word);
    histogram.shape.high = take(parser, parser->word);
    histogram.shape.bin_count = (uint32_t)take(parser, 4);
    const uint64_t rate = take(parser, 4);
    char unit[GMON_UNIT_SIZE + 1] = {0};
    memcpy(unit, cursor_bytes(&parser->cursor, GMON_UNIT_SIZE + 1), GMON_UNIT_SIZE);
    if (!recognize_unit(unit, &histogram))
        return fail(parser->error, "%s: the histogram at offset %zu is in an unknown unit, '%s'",
                    parser->input->path, parser->record_offset, unit);
    return take_bins(parser, &histogram, rate);
}

static bool parse_arc(struct parser *parser, size_t count_size)
{
    if (!need(parser, 2 * parser->word + count_size, "call record"))
        return false;
    struct gmon_arc arc;
    arc.caller = take(parser, parser->word);
    arc.callee = take(parser, parser->word);
    arc.count = take(parser, count_size);
    VECTOR_PUSH(parser->records->arcs, arc);
    return true;
}

/* Version 0 puts the count first, and follows each block with a function, a file and a line. */
static bool parse_block(struct parser *parser)
{
    if (!need(parser, 2 * parser->word, "basic-block record"))
        return false;
    const uint64_t first = take(parser, parser->word);
    const uint64_t second = take(parser, parser->word);
    if (parser->records->version != 0) {
        VECTOR_PUSH(parser->records->blocks, (struct gmon_block){first, second});
        return true;
    }
    for (int names = 0; names < 2; names++) {
        if (!skip_string(parser))
            return false;
    }
    if (!need(parser, 4, "basic-block record"))
        return false;
    parser->cursor.offset += 4;
    VECTOR_PUSH(parser->records->blocks, (struct gmon_block){second, first});
    return true;
}

static bool parse_blocks(struct parser *parser)
{
    if (!need(parser, 4, "basic-block record"))
        return false;
    const uint64_t count = take(parser, 4);
    if (!need(parser, count * 2 * parser->word, "basic-block record"))
        return false;
    if (parser->records->version == 0 && !skip_string(parser))
        return false;
    for (uint64_t i = 0; i < count; i++) {
        if (!parse_block(parser))
            return false;
    }
    parser->records->block_record_count++;
    return true;
}

static bool parse_record(struct parser *parser)
{
    parser->record_offset = parser->cursor.offset;
    const uint64_t tag = take(parser, 1);
    switch (tag) {
    case GMON_TAG_HISTOGRAM:
        return parse_histogram(parser);
    case GMON_TAG_ARC:
        return parse_arc(parser, 4);
    case GMON_TAG_BLOCKS:
        return parse_blocks(parser);
    default:
        return fail(parser->error, "%s: damaged at offset %zu: unknown record tag %" PRIu64,
                    parser->input->path, parser->record_offset, tag);
    }
}

static bool parse_tagged(struct parser *parser)
{
    if (!need(parser, GMON_MAGIC_SIZE + 4 + GMON_SPARE_SIZE, "header"))
        return false;
    parser->cursor.offset += GMON_MAGIC_SIZE;
    parser->records->version = (uint32_t)take(parser, 4);
    const uint8_t *spare = cursor_bytes(&parser->cursor, GMON_MAGIC_SIZE);
    const uint64_t address = take(parser, GMON_SPARE_SIZE - GMON_MAGIC_SIZE);
    if (memcmp(spare, GMON_OUTSIDE_MAGIC, GMON_MAGIC_SIZE) == 0)
        parser->records->outside = address;
    if (parser->records->version > GMON_VERSION)
        return fail(parser->error, "%s: unknown gmon.out version %" PRIu32 " at offset %d",
                    parser->input->path, parser->records->version, GMON_MAGIC_SIZE);
    while (cursor_left(&parser->cursor) != 0) {
        if (!parse_record(parser))
            return false;
    }
    return true;
}

/* Leaves the parser behind the header. 4.4BSD's version sits where the old layout's bins start. */
static bool parse_bsd_rate(struct parser *parser, uint64_t *rate)
{
    const size_t old_end = parser->cursor.offset;
    const bool versioned =
        cursor_left(&parser->cursor) >= 4 && take(parser, 4) == GMON_BSD44_VERSION;
    if (!versioned) {
        parser->cursor.offset = old_end;
        *rate = GMON_BSD_RATE;
        return parser->input->layout != GMON_LAYOUT_BSD44 ||
               damaged(parser, "no 4.4BSD header, which -O asked for");
    }
    if (!need(parser, 4 + GMON_SPARE_SIZE, "BSD header"))
        return false;
    *rate = take(parser, 4);
    parser->cursor.offset += GMON_SPARE_SIZE;
    return true;
}

static bool parse_bsd(struct parser *parser)
{
    if (!need(parser, 2 * parser->word + 4, "BSD header"))
        return false;
    struct gmon_histogram histogram = {.period = 1};
    histogram.shape.low = take(parser, parser->word);
    histogram.shape.high = take(parser, parser->word);
    const uint64_t histogram_end = take(parser, 4);
    uint64_t rate;
    if (!parse_bsd_rate(parser, &rate))
        return false;
    if (histogram_end < parser->cursor.offset || histogram_end % 2 != 0)
        return damaged(parser, "the BSD header gives an impossible size");
    histogram.shape.bin_count = (uint32_t)((histogram_end - parser->cursor.offset) / 2);
    if (!take_bins(parser, &histogram, rate))
        return false;
    while (cursor_left(&parser->cursor) != 0) {
        parser->record_offset = parser->cursor.offset;
        if (!parse_arc(parser, parser->word))
            return false;
    }
    return true;
}

static bool has_magic(const struct gmon_input *input)
{
    return input->size >= GMON_MAGIC_SIZE && memcmp(input->bytes, GMON_MAGIC, GMON_MAGIC_SIZE) == 0;
}

static bool parse(struct parser *parser)
{
    const struct gmon_input *input = parser->input;
    const bool wants_bsd = input->layout == GMON_LAYOUT_BSD || input->layout == GMON_LAYOUT_BSD44;
    if (has_magic(input) && wants_bsd)
        return fail(parser->error, "%s: has GNU's layout, not the BSD one that -O asked for",
                    input->path);
    if (has_magic(input))
        return parse_tagged(parser);
    if (input->layout == GMON_LAYOUT_MAGIC)
        return fail(parser->error, "%s: does not start with 'gmon', as -O asked", input->path);
    return parse_bsd(parser);
}

bool gmon_records_parse(struct gmon_records *records, const struct gmon_input *input,
                        struct gmon_target target, struct error *error)
{
    *records = (struct gmon_records){.target = target};
    struct parser parser = {
        .input = input,
        .records = records,
        .error = error,
        .cursor = {.data = input->bytes, .size = input->size, .big_endian = target.big_endian},
        .word = target.pointer_size,
    };
    if (parse(&parser))
        return true;
    gmon_records_free(records);
    return false;
}

void gmon_records_free(struct gmon_records *records)
{
    VECTOR_FREE(records->histograms);
    VECTOR_FREE(records->arcs);
    VECTOR_FREE(records->blocks);
}

bool gmon_guess_target(const struct gmon_input *input, struct gmon_target *target)
{
    static const struct gmon_target targets[] = {{8, false}, {4, false}, {8, true}, {4, true}};
    for (size_t i = 0; i < LENGTH_OF(targets); i++) {
        struct gmon_records records;
        struct error ignored;
        if (gmon_records_parse(&records, input, targets[i], &ignored)) {
            gmon_records_free(&records);
            *target = targets[i];
            return true;
        }
    }
    return false;
}

bool gmon_recognize(const uint8_t *bytes, size_t size)
{
    const struct gmon_input input = {.path = "", .bytes = bytes, .size = size};
    struct gmon_target target;
    return has_magic(&input) || gmon_guess_target(&input, &target);
}
