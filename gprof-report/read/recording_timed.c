/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decodes the chunks of time mode and trace mode. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "read/recording_parser.h"
#include "support/memory.h"

bool parser_read_timing(struct parser *parser, enum pass pass, uint64_t id)
{
    (void)pass, (void)id;
    struct format_timing timing;
    uint64_t *const numbers[] = {&timing.caller,   &timing.callee,       &timing.calls,
                                 &timing.total_ns, &timing.outermost_ns, &timing.self_ns,
                                 &timing.min_ns,   &timing.max_ns};
    for (size_t i = 0; i < LENGTH_OF(numbers); i++)
        *numbers[i] = cursor_u64(&parser->at);
    timing.kind = cursor_u32(&parser->at);
    timing.ledger = parser_read_ledger_id(parser);
    if (timing.ledger == 0 || timing.calls == 0)
        return cursor_bytes(&parser->at, sizeof timing.buckets) != NULL;
    /* While a call is being added, the buckets may be ahead of the count. */
    timing.calls = 0;
    for (size_t i = 0; i < FORMAT_BUCKETS; i++) {
        timing.buckets[i] = cursor_u64(&parser->at);
        if (!parser_add_up(parser, &parser->timed_calls, timing.buckets[i]))
            return false;
        timing.calls += timing.buckets[i];
    }
    if (timing.kind != FORMAT_ARC_ENTER && timing.kind != FORMAT_ARC_INLINED)
        return parser_damaged(parser, "a timing is of unknown kind %u", timing.kind);
    if (timing.min_ns > timing.max_ns)
        return parser_damaged(parser, "a timing's shortest call is longer than its longest");
    VECTOR_PUSH(parser->recording->timings, timing);
    return parser_check_id(parser, FORMAT_LEDGERS, timing.ledger) &&
           parser_check_place(parser, timing.caller) && parser_check_place(parser, timing.callee);
}

static struct format_event event_at(const uint8_t *events, uint64_t index)
{
    struct cursor at = {.data = events + index * sizeof(struct format_event),
                        .size = sizeof(struct format_event)};
    struct format_event event;
    event.time_ns = cursor_u64(&at);
    event.place = cursor_u64(&at);
    event.tag = cursor_u32(&at);
    event.ledger = cursor_u32(&at);
    return event;
}

struct format_event recorded_trace_open_call(const struct recorded_trace *trace, uint32_t depth)
{
    return trace->open != NULL ? event_at(trace->open, depth) : (struct format_event){0};
}

struct format_event recorded_trace_event(const struct recorded_trace *trace, uint64_t number)
{
    const struct format_event event = event_at(trace->events, number & (trace->capacity - 1));
    const bool current = FORMAT_EVENT_LAP(event.tag) == number / trace->capacity % FORMAT_LAPS;
    return current ? event : (struct format_event){0};
}

/* The number of the event in a slot: the first that fits its lap, of those not yet overwritten
 * when `written` was read. */
static uint64_t number_in_slot(const struct recorded_trace *trace, uint64_t slot)
{
    const uint64_t lap = FORMAT_EVENT_LAP(event_at(trace->events, slot).tag);
    const uint64_t least = trace->first / trace->capacity;
    return (least + (lap - least) % FORMAT_LAPS) * trace->capacity + slot;
}

/* A ring that was written while it was copied holds pieces of several laps. Keeps the longest,
 * less the events at its ends, which may be torn. */
static void keep_longest_piece(struct recorded_trace *trace)
{
    uint64_t best_first = trace->written, best_length = 0;
    for (uint64_t slot = 0; slot < trace->capacity;) {
        const uint64_t first = number_in_slot(trace, slot);
        uint64_t length = 0;
        while (length < trace->capacity && recorded_trace_event(trace, first + length).ledger != 0)
            length++;
        if (length > best_length) {
            best_first = first;
            best_length = length;
        }
        slot += MAX(length, 1);
    }
    trace->first = best_first + (best_first > 0);
    trace->end = best_length > 1 ? best_first + best_length - 1 : trace->first;
    if (trace->first > trace->written) /* they may have ended before the piece began */
        trace->open = NULL;
}

static bool was_written_meanwhile(const struct parser *parser)
{
    const struct file *earlier = parser->earlier;
    const size_t start = parser->item_offset, end = parser->at.offset;
    return earlier != NULL &&
           (earlier->size < end ||
            memcmp(earlier->data + start, parser->at.data + start, end - start) != 0);
}

static bool check_event(const struct parser *parser, struct format_event event)
{
    return event.ledger == 0 || (parser_check_id(parser, FORMAT_LEDGERS, event.ledger) &&
                                 parser_check_place(parser, event.place));
}

bool parser_read_trace(struct parser *parser)
{
    struct recorded_trace trace = {.offset = parser->item_offset};
    trace.written = cursor_u64(&parser->at);
    trace.capacity = cursor_u64(&parser->at);
    trace.open = cursor_bytes(&parser->at, FORMAT_OPEN_CALLS * sizeof(struct format_event));
    if (parser->at.overrun ||
        trace.capacity > cursor_left(&parser->at) / sizeof(struct format_event))
        return parser_ran_short(parser, "trace");
    if (trace.capacity == 0 || (trace.capacity & (trace.capacity - 1)) != 0)
        return parser_damaged(parser, "a trace has room for %" PRIu64 " events, not a power of two",
                              trace.capacity);
    if (trace.written > INT64_MAX)
        return parser_damaged(parser, "a trace claims %" PRIu64 " events", trace.written);
    trace.events = cursor_bytes(&parser->at, trace.capacity * sizeof(struct format_event));
    trace.first = trace.written - MIN(trace.written, trace.capacity);
    trace.end = trace.written;
    if (was_written_meanwhile(parser))
        keep_longest_piece(&trace);

    for (uint32_t depth = 0; depth < FORMAT_OPEN_CALLS; depth++)
        if (!check_event(parser, recorded_trace_open_call(&trace, depth)))
            return false;
    for (uint64_t number = trace.first; number < trace.end; number++)
        if (!check_event(parser, recorded_trace_event(&trace, number)))
            return false;
    VECTOR_PUSH(parser->recording->traces, trace);
    return true;
}
