/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decodes a recording. It trusts no size, offset or id, and allocates only for bytes that exist. */
#include "read/recording.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "read/recording_parser.h"
#include "support/memory.h"

bool parser_damaged(const struct parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = string_format_list(format, arguments);
    va_end(arguments);
    fail(parser->error, "%s: damaged at offset %zu: %s", parser->recording->file.path,
         parser->item_offset, cause);
    free(cause);
    return false;
}

/* A larger id goes into the map, so that memory follows the size of the file. */
static bool is_dense_id(const struct recording *recording, uint32_t kind, uint32_t id)
{
    return kind == FORMAT_FRAMES && id <= recording->file.size / sizeof(struct format_frame);
}

uint32_t recording_find(const struct recording *recording, enum format_kind kind, uint32_t id)
{
    if (!is_dense_id(recording, kind, id))
        return map_find(&recording->ids, kind, id);
    return id < recording->frame_of_id.count ? recording->frame_of_id.items[id] : NONE;
}

static uint32_t *id_entry(struct recording *recording, uint32_t kind, uint32_t id)
{
    if (!is_dense_id(recording, kind, id))
        return map_entry(&recording->ids, kind, id);
    while (recording->frame_of_id.count <= id)
        VECTOR_PUSH(recording->frame_of_id, NONE);
    return &recording->frame_of_id.items[id];
}

static bool define_id(struct parser *parser, uint64_t id, uint32_t index)
{
    if (id == 0 || id > UINT32_MAX)
        return parser_damaged(parser, "%" PRIu64 " is not a possible id", id);
    uint32_t *known = id_entry(parser->recording, parser->chunk.kind, (uint32_t)id);
    if (*known != NONE)
        return parser_damaged(parser, "id %" PRIu64 " is defined twice", id);
    *known = index;
    return true;
}

bool parser_check_id(const struct parser *parser, enum format_kind kind, uint32_t id)
{
    static const char *const names[] = {[FORMAT_MODULE] = "module",
                                        [FORMAT_PHASE] = "phase",
                                        [FORMAT_LEDGERS] = "ledger",
                                        [FORMAT_FRAMES] = "frame"};
    return id == 0 || parser->may_dangle || recording_find(parser->recording, kind, id) != NONE ||
           parser_damaged(parser, "there is no %s %u", names[kind], id);
}

bool parser_check_place(const struct parser *parser, format_place place)
{
    return parser_check_id(parser, FORMAT_MODULE, FORMAT_PLACE_MODULE(place));
}

bool parser_add_up(const struct parser *parser, uint64_t *total, uint64_t amount)
{
    return !__builtin_add_overflow(*total, amount, total) ||
           parser_damaged(parser, "the entries add up to more than 64 bits hold");
}

bool parser_ran_short(const struct parser *parser, const char *what)
{
    return parser->at.size - parser->item_offset < parser->chunk.size ||
           parser_damaged(parser, "the %s does not fit its chunk", what);
}

static bool read_process(struct parser *parser)
{
    struct recorded_process process = {.argument_count = parser->chunk.id_or_count};
    process.host = cursor_string(&parser->at);
    process.executable = cursor_string(&parser->at);
    process.directory = cursor_string(&parser->at);
    process.arguments = (const char *)parser->at.data + parser->at.offset;
    for (uint32_t i = 0; i < process.argument_count && !parser->at.overrun; i++)
        cursor_string(&parser->at);
    if (parser->at.overrun)
        return parser_ran_short(parser, "command");
    parser->recording->process = process;
    parser->has_process = true;
    return true;
}

static bool read_module(struct parser *parser)
{
    struct recorded_module module = {0};
    module.identity.file_size = cursor_u64(&parser->at);
    module.identity.mtime_ns = cursor_u64(&parser->at);
    module.identity.load_bias = cursor_u64(&parser->at);
    module.identity.flags = cursor_u32(&parser->at);
    module.identity.build_id_size = cursor_u32(&parser->at);
    const uint8_t *build_id = cursor_bytes(&parser->at, FORMAT_BUILD_ID_MAX);
    module.path = cursor_string(&parser->at);
    if (parser->at.overrun)
        return parser_ran_short(parser, "module");
    if (module.identity.build_id_size > FORMAT_BUILD_ID_MAX)
        return parser_damaged(parser, "a build id claims %u bytes", module.identity.build_id_size);
    memcpy(module.identity.build_id, build_id, module.identity.build_id_size);
    if (module.identity.build_id_size == 0)
        module.identity.checksum =
            cursor_u64(&(struct cursor){.data = build_id, .size = FORMAT_BUILD_ID_MAX});
    return define_id(parser, parser->chunk.id_or_count,
                     VECTOR_PUSH(parser->recording->modules, module));
}

static bool read_phase(struct parser *parser)
{
    const char *name = cursor_string(&parser->at);
    if (name == NULL)
        return parser_ran_short(parser, "phase's name");
    return define_id(parser, parser->chunk.id_or_count,
                     VECTOR_PUSH(parser->recording->phases, name));
}

static bool read_ledger(struct parser *parser, enum pass pass, uint64_t id)
{
    struct format_ledger ledger = {0};
    ledger.thread = cursor_u32(&parser->at);
    ledger.phase = cursor_u32(&parser->at);
    ledger.tid = (int32_t)cursor_u32(&parser->at);
    ledger.summed = cursor_u32(&parser->at);
    memcpy(ledger.name, cursor_bytes(&parser->at, sizeof ledger.name), sizeof ledger.name);
    if (ledger.thread == 0)
        return true;
    if (pass == PASS_TABLES)
        return define_id(parser, id, VECTOR_PUSH(parser->recording->ledgers, ledger));
    return parser_check_id(parser, FORMAT_LEDGERS, ledger.thread) &&
           parser_check_id(parser, FORMAT_PHASE, ledger.phase);
}

static bool read_frame(struct parser *parser, enum pass pass, uint64_t id)
{
    struct format_frame frame;
    frame.place = cursor_u64(&parser->at);
    frame.parent = cursor_u32(&parser->at);
    frame.flags = cursor_u32(&parser->at);
    if (frame.flags == 0)
        return true;
    if (frame.parent >= id)
        return parser_damaged(parser, "frame %" PRIu64 " does not come after its caller, %u", id,
                              frame.parent);
    if (pass == PASS_TABLES)
        return define_id(parser, id, VECTOR_PUSH(parser->recording->frames, frame));
    return parser_check_id(parser, FORMAT_FRAMES, frame.parent) &&
           parser_check_place(parser, frame.place);
}

uint32_t parser_read_ledger_id(struct parser *parser)
{
    struct cursor before = parser->at;
    if (parser->earlier != NULL) {
        before.data = parser->earlier->data;
        before.size = parser->earlier->size;
    }
    const uint32_t ledger = cursor_u32(&parser->at);
    return cursor_u32(&before) != 0 ? ledger : 0;
}

static bool read_arc(struct parser *parser, enum pass pass, uint64_t id)
{
    (void)pass, (void)id;
    struct format_arc arc;
    arc.count = cursor_u64(&parser->at);
    arc.caller = cursor_u64(&parser->at);
    arc.callee = cursor_u64(&parser->at);
    arc.tag = cursor_u32(&parser->at);
    arc.ledger = parser_read_ledger_id(parser);
    if (arc.ledger == 0)
        return true;
    VECTOR_PUSH(parser->recording->arcs, arc);
    return parser_check_id(parser, FORMAT_LEDGERS, arc.ledger) &&
           parser_check_place(parser, arc.caller) && parser_check_place(parser, arc.callee) &&
           parser_add_up(parser, &parser->calls, arc.count);
}

static enum spent spent_of(uint32_t kind)
{
    if (kind == FORMAT_KERNEL_SAMPLES || kind == FORMAT_ELIDED_KERNEL_SAMPLES)
        return SPENT_IN_KERNEL;
    return kind == FORMAT_WAITS || kind == FORMAT_ELIDED_WAITS ? SPENT_WAITING : SPENT_RUNNING;
}

static bool read_sample(struct parser *parser, enum pass pass, uint64_t id)
{
    (void)pass, (void)id;
    struct format_sample sample;
    sample.weight = cursor_u64(&parser->at);
    sample.signals = cursor_u64(&parser->at);
    sample.place = cursor_u64(&parser->at);
    sample.parent = cursor_u32(&parser->at);
    sample.ledger = parser_read_ledger_id(parser);
    if (sample.ledger == 0)
        return true;
    const uint32_t kind = parser->chunk.kind;
    if (kind == FORMAT_SAMPLES || kind == FORMAT_WAITS || kind == FORMAT_KERNEL_SAMPLES)
        VECTOR_PUSH(parser->recording->samples, {sample, spent_of(kind)});
    else
        VECTOR_PUSH(parser->recording->elided, {sample, spent_of(kind)});
    return parser_check_id(parser, FORMAT_LEDGERS, sample.ledger) &&
           parser_check_id(parser, FORMAT_FRAMES, sample.parent) &&
           parser_check_place(parser, sample.place) &&
           parser_add_up(parser, &parser->weight, sample.weight) &&
           parser_add_up(parser, &parser->signals, sample.signals);
}

static bool read_array(struct parser *parser, enum pass pass, size_t entry_size,
                       bool (*read_entry)(struct parser *parser, enum pass pass, uint64_t id))
{
    for (uint64_t id = parser->chunk.id_or_count; cursor_left(&parser->at) >= entry_size; id++) {
        parser->item_offset = parser->at.offset;
        if (!read_entry(parser, pass, id))
            return false;
    }
    return true;
}

static bool read_chunk(struct parser *parser, enum pass pass)
{
    switch (parser->chunk.kind) {
    case FORMAT_UNPUBLISHED:
        return true;
    case FORMAT_PROCESS:
        return pass != PASS_NAMES || read_process(parser);
    case FORMAT_MODULE:
        return pass != PASS_NAMES || read_module(parser);
    case FORMAT_PHASE:
        return pass != PASS_NAMES || read_phase(parser);
    case FORMAT_LEDGERS:
        return pass == PASS_NAMES ||
               read_array(parser, pass, sizeof(struct format_ledger), read_ledger);
    case FORMAT_FRAMES:
        return pass == PASS_NAMES ||
               read_array(parser, pass, sizeof(struct format_frame), read_frame);
    case FORMAT_ARCS:
        return pass != PASS_ENTRIES ||
               read_array(parser, pass, sizeof(struct format_arc), read_arc);
    case FORMAT_SAMPLES:
    case FORMAT_WAITS:
    case FORMAT_ELIDED_SAMPLES:
    case FORMAT_ELIDED_WAITS:
    case FORMAT_KERNEL_SAMPLES:
    case FORMAT_ELIDED_KERNEL_SAMPLES:
        return pass != PASS_ENTRIES ||
               read_array(parser, pass, sizeof(struct format_sample), read_sample);
    case FORMAT_TIMINGS:
        return pass != PASS_ENTRIES ||
               read_array(parser, pass, sizeof(struct format_timing), parser_read_timing);
    case FORMAT_TRACE:
        return pass != PASS_ENTRIES || parser_read_trace(parser);
    case FORMAT_COUNTED:
        return pass != PASS_ENTRIES || parser_read_counted(parser);
    case FORMAT_BINDINGS:
        return pass != PASS_ENTRIES ||
               read_array(parser, pass, sizeof(struct format_binding), parser_read_binding);
    case FORMAT_COUNT_REQUEST:
        return pass != PASS_ENTRIES || parser_read_count_request(parser);
    default:
        return pass == PASS_NAMES || !(parser->chunk.flags & FORMAT_CHUNK_REQUIRED) ||
               fail(parser->error,
                    "%s: the chunk at offset %zu is of kind %u, which needs a newer gprof-report",
                    parser->recording->file.path, parser->item_offset, parser->chunk.kind);
    }
}

static bool read_chunks(struct parser *parser, enum pass pass)
{
    const struct recording *recording = parser->recording;
    const size_t end = MIN(recording->file.size, recording->header.size);
    struct format_chunk *chunk = &parser->chunk;
    for (size_t offset = recording->header.header_size; offset + sizeof *chunk <= end;
         offset += MAX(chunk->size, FORMAT_ALIGNMENT)) {
        parser->item_offset = offset;
        parser->at = (struct cursor){.data = recording->file.data, .size = end, .offset = offset};
        chunk->size = cursor_u32(&parser->at);
        chunk->check = cursor_u32(&parser->at);
        chunk->kind = cursor_u32(&parser->at);
        chunk->flags = cursor_u32(&parser->at);
        chunk->id_or_count = cursor_u32(&parser->at);
        cursor_bytes(&parser->at, sizeof chunk->reserved);
        if (chunk->size == 0 && chunk->check == 0 && chunk->kind == FORMAT_UNPUBLISHED)
            continue;
        if (chunk->check != FORMAT_CHUNK_CHECK(chunk->size) || chunk->size == 0 ||
            chunk->size % FORMAT_ALIGNMENT != 0)
            return parser_damaged(parser, "no valid chunk starts there");
        if (chunk->size > recording->header.size - offset)
            return parser_damaged(parser, "a chunk claims %u bytes, and %" PRIu64 " remain",
                                  chunk->size, recording->header.size - offset);
        parser->at.size = MIN(end, offset + chunk->size);
        if (!read_chunk(parser, pass))
            return false;
    }
    return true;
}

static bool read_identity(struct parser *parser)
{
    struct recording *recording = parser->recording;
    recording->process = (struct recorded_process){"", "", "", "", 0};
    return recording_parse_header(&recording->header, &recording->file, parser->error) &&
           read_chunks(parser, PASS_NAMES);
}

bool recording_parse_identity(struct recording *recording, struct error *error)
{
    return read_identity(&(struct parser){.recording = recording, .error = error});
}

bool recording_parse_changing(struct recording *recording, const struct file *earlier,
                              struct error *error)
{
    struct parser parser = {.recording = recording, .earlier = earlier, .error = error};
    if (!read_identity(&parser))
        return false;
    const struct format_header *header = &recording->header;
    const bool shorter = recording->file.size < header->size;
    recording->cut = shorter && earlier == NULL;
    parser.may_dangle = shorter || earlier != NULL || (header->flags & FORMAT_FLAG_INCOMPLETE);
    parser.item_offset = header->header_size;
    if (!parser.has_process && !parser.may_dangle && header->state != FORMAT_STATE_OPEN)
        return parser_damaged(&parser, "no chunk describes the process");
    return read_chunks(&parser, PASS_TABLES) && read_chunks(&parser, PASS_ENTRIES);
}

bool recording_parse(struct recording *recording, struct error *error)
{
    return recording_parse_changing(recording, NULL, error);
}

const struct recorded_module *recording_executable(const struct recording *recording)
{
    VECTOR_EACH (module, recording->modules)
        if (module->identity.flags & FORMAT_MODULE_EXECUTABLE)
            return module;
    return NULL;
}

void recording_free(struct recording *recording)
{
    file_free(&recording->file);
    VECTOR_FREE(recording->modules);
    VECTOR_FREE(recording->phases);
    VECTOR_FREE(recording->ledgers);
    VECTOR_FREE(recording->frames);
    VECTOR_FREE(recording->arcs);
    VECTOR_FREE(recording->samples);
    VECTOR_FREE(recording->elided);
    VECTOR_FREE(recording->timings);
    VECTOR_FREE(recording->traces);
    VECTOR_FREE(recording->countings);
    VECTOR_FREE(recording->left_alone);
    VECTOR_FREE(recording->bindings);
    VECTOR_FREE(recording->frame_of_id);
    map_free(&recording->ids);
    *recording = (struct recording){0};
}
