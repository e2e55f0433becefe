/* SPDX-License-Identifier: GPL-3.0-or-later */
/* pprof's gzipped protocol buffer. An id is the model's index plus one. */
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "model/amount.h"
#include "support/memory.h"
#include "support/protobuf.h"
#include "support/text.h"
#include "views/amount.h"
#include "views/export_names.h"
#include "views/header.h"
#include "views/tree_choice.h"

/* Field numbers, from pprof's profile.proto. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME = 9,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14,
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_LIMIT = 3, MAPPING_FILE = 5, MAPPING_BUILD_ID };
enum { MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINE_FRAMES = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYMBOL, FUNCTION_FILE, FUNCTION_LINE };

enum { FLUSH_SIZE = 1 << 16 };

struct encoder {
    const struct report *report;
    const struct profile *profile;
    gzFile out;
    struct display_names names;
    struct protobuf top, item, field; /* the message at each level of nesting */
    struct string_pool strings;
    struct map string_ids, function_ids;
    bool *location_used;
};

/* The order of a sample's values. */
struct values {
    uint64_t signals;
    double amount, waiting;
    uint64_t calls;
    bool partial; /* the calls are of a partly counted function */
};

/* Fields of the outermost message may come in any order, so each is written when first needed. */
static uint32_t string_id(struct encoder *encoder, const char *text)
{
    const char *pooled = string_pool_add(&encoder->strings, text != NULL ? text : "");
    uint32_t *id = map_entry(&encoder->string_ids, (uintptr_t)pooled, 0);
    if (*id == NONE) {
        *id = (uint32_t)encoder->string_ids.count - 1;
        char *valid = text_for_terminal(pooled);
        protobuf_bytes(&encoder->top, PROFILE_STRING, valid, strlen(valid));
        free(valid);
    }
    return *id;
}

static void flush(struct encoder *encoder)
{
    gzfwrite(encoder->top.bytes, 1, encoder->top.size, encoder->out);
    encoder->top.size = 0;
}

static void end_item(struct encoder *encoder, uint32_t field)
{
    protobuf_nest(&encoder->top, field, &encoder->item);
    if (encoder->top.size >= FLUSH_SIZE)
        flush(encoder);
}

static void write_type(struct encoder *encoder, uint32_t field, const char *name, const char *unit)
{
    protobuf_number(&encoder->item, TYPE_NAME, string_id(encoder, name));
    protobuf_number(&encoder->item, TYPE_UNIT, string_id(encoder, unit));
    end_item(encoder, field);
}

static void write_types(struct encoder *encoder)
{
    const struct profile *profile = encoder->profile;
    const char *clock = clock_name(profile->clock);
    const char *unit = profile_is_time(profile) ? "nanoseconds" : "count";
    write_type(encoder, PROFILE_SAMPLE_TYPE, "samples", "count");
    write_type(encoder, PROFILE_SAMPLE_TYPE, clock, unit);
    if (profile->clock == FORMAT_CLOCK_WALL)
        write_type(encoder, PROFILE_SAMPLE_TYPE, "waiting", unit);
    write_type(encoder, PROFILE_SAMPLE_TYPE, "calls", "count");
    write_type(encoder, PROFILE_PERIOD_TYPE, clock, unit);
    protobuf_number(&encoder->top, PROFILE_PERIOD,
                    (uint64_t)amount_integer(profile, profile->period, NS_PER_SECOND));
    protobuf_number(&encoder->top, PROFILE_DEFAULT_TYPE,
                    string_id(encoder, tree_by_calls(encoder->report) ? "calls" : clock));
}

static void write_comments(struct encoder *encoder)
{
    struct header header;
    header_compose(&header, encoder->report);
    VECTOR_EACH (line, header.lines)
        protobuf_number(&encoder->top, PROFILE_COMMENT, string_id(encoder, line->text));
    header_free(&header);
    if (encoder->profile->processes.count > 0)
        protobuf_number(&encoder->top, PROFILE_TIME, encoder->profile->processes.items[0].start_ns);
}

/* Addresses are link-time ones, so each module is mapped whole at 0. */
static void write_mappings(struct encoder *encoder, bool executables)
{
    for (uint32_t i = 0; i < encoder->profile->code->modules.count; i++) {
        const struct module *module = &encoder->profile->code->modules.items[i];
        if (module->executable != executables)
            continue;
        protobuf_number(&encoder->item, MAPPING_ID, i + 1);
        protobuf_number(&encoder->item, MAPPING_LIMIT, FORMAT_PLACE(1, 0));
        protobuf_number(&encoder->item, MAPPING_FILE, string_id(encoder, module->path));
        protobuf_number(&encoder->item, MAPPING_BUILD_ID, string_id(encoder, module->build_id));
        for (uint32_t field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE_FRAMES; field++)
            protobuf_number(&encoder->item, field, true);
        end_item(encoder, PROFILE_MAPPING);
    }
}

/* pprof's lines have no file of their own, so a function is written once for each file. */
static uint32_t function_id(struct encoder *encoder, const struct function *function)
{
    const struct profile *profile = encoder->profile;
    const uint32_t name = string_id(encoder, function->name);
    uint32_t *id = map_entry(&encoder->function_ids, name, function->source);
    if (*id != NONE)
        return *id;
    *id = (uint32_t)encoder->function_ids.count;

    struct protobuf message = {0};
    protobuf_number(&message, FUNCTION_ID, *id);
    protobuf_number(&message, FUNCTION_NAME, name);
    protobuf_number(&message, FUNCTION_SYMBOL, string_id(encoder, function->symbol));
    if (function->source != NONE)
        protobuf_number(&message, FUNCTION_FILE,
                        string_id(encoder, profile->code->sources.items[function->source].path));
    protobuf_number(&message, FUNCTION_LINE, function->line);
    protobuf_nest(&encoder->top, PROFILE_FUNCTION, &message);
    protobuf_free(&message);
    return *id;
}

static void add_line(struct encoder *encoder, const struct function *function, uint32_t line)
{
    protobuf_number(&encoder->field, LINE_FUNCTION, function_id(encoder, function));
    protobuf_number(&encoder->field, LINE_NUMBER, line);
    protobuf_nest(&encoder->item, LOCATION_LINE, &encoder->field);
}

/* The model's locations, and after them the entry of each function. */
static struct location location_at(const struct profile *profile, uint32_t index)
{
    if (index < profile->code->locations.count)
        return profile->code->locations.items[index];
    return profile_entry_location(profile, index - profile->code->locations.count);
}

static void write_location(struct encoder *encoder, uint32_t index)
{
    const struct profile *profile = encoder->profile;
    struct location at = location_at(profile, index);
    struct function function = profile->code->functions.items[at.function];
    protobuf_number(&encoder->item, LOCATION_ID, index + 1);
    if (function.module != NONE) {
        protobuf_number(&encoder->item, LOCATION_MAPPING, function.module + 1);
        if (!profile->code->modules.items[function.module].mixed_builds)
            protobuf_number(&encoder->item, LOCATION_ADDRESS, at.address);
    }
    while (at.inlined != NONE) {
        const struct inlined_body *body = &profile->code->inlined_bodies.items[at.inlined];
        add_line(encoder, &(struct function){.name = body->name, .source = at.source}, at.line);
        at.source = body->call_source;
        at.line = body->call_line;
        at.inlined = body->outer;
    }
    function.name = encoder->names.names[at.function];
    if (at.source != NONE && at.source != function.source) {
        function.source = at.source;
        function.line = 0;
    }
    add_line(encoder, &function, at.line);
    end_item(encoder, PROFILE_LOCATION);
}

static void add_label(struct encoder *encoder, const char *key, const char *text)
{
    if (text == NULL || *text == '\0')
        return;
    protobuf_number(&encoder->field, LABEL_KEY, string_id(encoder, key));
    protobuf_number(&encoder->field, LABEL_TEXT, string_id(encoder, text));
    protobuf_nest(&encoder->item, SAMPLE_LABEL, &encoder->field);
}

/* The id is written as text, since pprof would take a number for a quantity, and scale and round
 * it. */
static void add_id_label(struct encoder *encoder, const char *key, int32_t id)
{
    char text[16];
    snprintf(text, sizeof text, "%d", id);
    add_label(encoder, key, text);
}

static void add_labels(struct encoder *encoder, const struct owner *owner)
{
    if (owner->thread != NONE) {
        add_label(encoder, "thread", encoder->profile->threads.items[owner->thread].name);
        add_id_label(encoder, "tid", encoder->profile->threads.items[owner->thread].tid);
    }
    if (owner->process != NONE)
        add_id_label(encoder, "pid", encoder->profile->processes.items[owner->process].pid);
    add_label(encoder, "phase", owner->phase);
}

static void add_frame(struct encoder *encoder, uint32_t location)
{
    protobuf_varint(&encoder->field, location + 1);
    encoder->location_used[location] = true;
}

/* Follows add_frame for each frame, innermost first. */
static void end_sample(struct encoder *encoder, const struct values *values, uint32_t owner)
{
    const struct profile *profile = encoder->profile;
    struct protobuf *packed = &encoder->field;
    protobuf_nest(&encoder->item, SAMPLE_LOCATIONS, packed);
    protobuf_varint(packed, values->signals < INT64_MAX ? values->signals : INT64_MAX);
    protobuf_varint(packed, (uint64_t)amount_integer(profile, values->amount, NS_PER_SECOND));
    if (profile->clock == FORMAT_CLOCK_WALL)
        protobuf_varint(packed, (uint64_t)amount_integer(profile, values->waiting, NS_PER_SECOND));
    protobuf_varint(packed, values->calls < INT64_MAX ? values->calls : INT64_MAX);
    protobuf_nest(&encoder->item, SAMPLE_VALUES, packed);
    add_label(encoder, "counted", values->partial ? "partly" : NULL);
    add_labels(encoder, &profile->owners.items[owner]);
    end_item(encoder, PROFILE_SAMPLE);
}

static void write_samples(struct encoder *encoder)
{
    const struct profile *profile = encoder->profile;
    VECTOR_EACH (sample, profile->samples) {
        for (uint32_t node = sample->node; node != NONE; node = profile->nodes.items[node].parent)
            if (!profile->estimated || node == sample->node ||
                (profile->code->functions.items[profile_node_function(profile, node)].flags &
                 FUNCTION_PART) != 0)
                add_frame(encoder, profile->nodes.items[node].location);
        end_sample(encoder,
                   &(struct values){sample->signals, sample->amount, sample->waiting, 0, false},
                   sample->owner);
    }
}

/* Each count is written as a sample with two frames, the caller and the callee. pprof's flat value
 * of a function is then its number of calls. */
static void write_calls(struct encoder *encoder)
{
    const struct profile *profile = encoder->profile;
    VECTOR_EACH (call, profile->calls) {
        const struct function_total *callee = &encoder->report->summary->functions[call->callee];
        if (call->count == 0 || !HAS_CALLS(callee))
            continue;
        add_frame(encoder, profile->code->locations.count + call->callee);
        if (call->site != NONE)
            add_frame(encoder, call->site);
        end_sample(encoder, &(struct values){.calls = call->count, .partial = callee->partial},
                   call->owner);
    }
}

static void write_profile(struct encoder *encoder)
{
    const uint32_t location_count =
        encoder->profile->code->locations.count + encoder->profile->code->functions.count;
    encoder->location_used = NEW_ARRAY(bool, location_count);
    export_names_create(&encoder->names, encoder->profile);

    string_id(encoder, "");
    write_types(encoder);
    write_comments(encoder);
    write_mappings(encoder, true); /* pprof takes the first for the program */
    write_mappings(encoder, false);
    write_samples(encoder);
    write_calls(encoder);
    for (uint32_t i = 0; i < location_count; i++)
        if (encoder->location_used[i])
            write_location(encoder, i);
    flush(encoder);

    display_names_free(&encoder->names);
    free(encoder->location_used);
    protobuf_free(&encoder->top);
    protobuf_free(&encoder->item);
    protobuf_free(&encoder->field);
    string_pool_free(&encoder->strings);
    map_free(&encoder->string_ids);
    map_free(&encoder->function_ids);
}

static void pprof_needs(const struct view_options *options, struct read_options *read)
{
    (void)options;
    read->inline_chains = read->threads = true;
}

static bool pprof_write(const struct report *report, FILE *out, struct error *error)
{
    if (report->terminal_width != 0)
        return fail_usage(error, "the pprof format is binary: name a file with -o, or redirect it");
    const char *name = report->output_name;
    struct encoder encoder = {.report = report, .profile = report->profile};
    encoder.out = gzdopen(dup(fileno(out)), "wb");
    if (encoder.out == NULL)
        return fail(error, "%s: %s", name, strerror(errno));
    write_profile(&encoder);

    int status = Z_OK;
    gzerror(encoder.out, &status);
    if (gzclose(encoder.out) != Z_OK || status != Z_OK)
        return fail(error, "%s: %s", name, strerror(errno));
    const char *shortfall = tree_shortfall(report, tree_by_calls(report));
    if (shortfall != NULL)
        warning("%s", shortfall);
    return true;
}

const struct view view_pprof = {
    .name = "pprof",
    .extension = ".pprof",
    .file_pattern = "*.pb.gz",
    .help = "stacks, counts and thread labels, for go tool pprof",
    .parts = PARTS_AS_ROOTS,
    .needs = pprof_needs,
    .write = pprof_write,
};
