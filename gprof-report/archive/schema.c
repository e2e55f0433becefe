/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What an archive saves of each table. To save a new field, add it to its table's list: older
 * archives give it as zero, NONE or NULL. A field's name is its column's name in the file, so a
 * released field that is renamed must keep its old name here, through COLUMN. */
#include "archive/schema.h"

#include <string.h>

#include "model/profile.h"

#define SIZE_OF(field) sizeof(__typeof__(((ROW *)0)->field))
#define COLUMN(name, kind, field, width, max, required)                                            \
    {                                                                                              \
        name, kind, width, offsetof(ROW, field), SIZE_OF(field) / (width), max, required           \
    }
#define UP_TO(field, max) COLUMN(#field, COLUMN_NUMBER, field, 1, max, false)
#define NUMBER(field) UP_TO(field, UINT64_MAX >> (64 - 8 * SIZE_OF(field)))
#define FLAG(field) UP_TO(field, 1)
#define INDEX(field) COLUMN(#field, COLUMN_INDEX, field, 1, UINT32_MAX, false)
#define AMOUNT(field) COLUMN(#field, COLUMN_AMOUNT, field, 1, 0, false)
#define STRING(field) COLUMN(#field, COLUMN_STRING, field, 1, 0, true)
#define STRING_OR_NULL(field) COLUMN(#field, COLUMN_STRING, field, 1, 0, false)

enum { MAX_TRACE_DEPTH = 1 << 24 };

#define ROW struct profile
static const struct column preamble[] = {
    UP_TO(clock, FORMAT_CLOCK_COUNT - 1),
    UP_TO(mode, FORMAT_MODE_TRACE),
    AMOUNT(period),
    AMOUNT(window),
    NUMBER(bin_size),
    FLAG(estimated),
    NUMBER(flags),
    NUMBER(lost.calls),
    NUMBER(lost.samples),
    NUMBER(lost.truncated_stacks),
    NUMBER(lost.unsampled_threads),
    {0},
};
#undef ROW

static const struct column notes[] = {{"text", COLUMN_STRING, 1, 0, sizeof(const char *), 0, true},
                                      {0}};

#define ROW struct module
static const struct column modules[] = {
    STRING(path),
    STRING(name),
    STRING_OR_NULL(build_id),
    NUMBER(machine),
    NUMBER(pointer_size),
    FLAG(big_endian),
    FLAG(executable),
    FLAG(stripped),
    FLAG(unavailable),
    FLAG(mixed_builds),
    NUMBER(mtime),
    NUMBER(counting),
    NUMBER(patched_functions),
    {0},
};
#undef ROW

#define ROW struct source
static const struct column sources[] = {
    STRING(path), COLUMN("text", COLUMN_TEXT, text, 1, 0, false), {0}};
#undef ROW

#define ROW struct function
static const struct column functions[] = {
    STRING(name),         STRING(symbol),
    STRING_OR_NULL(unit), INDEX(module),
    INDEX(source),        NUMBER(line),
    NUMBER(flags),        NUMBER(address),
    NUMBER(size),         STRING_OR_NULL(source_name),
    NUMBER(left_alone),   {0},
};
#undef ROW

#define ROW struct inlined_body
static const struct column inlined_bodies[] = {
    STRING(name), INDEX(call_source), NUMBER(call_line), INDEX(outer), INDEX(function), {0},
};
#undef ROW

#define ROW struct location
static const struct column locations[] = {
    INDEX(function), INDEX(source),         NUMBER(line), INDEX(inlined),
    NUMBER(address), FLAG(calls_remainder), {0},
};
#undef ROW

#define ROW struct node
static const struct column nodes[] = {INDEX(parent), INDEX(location), {0}};
#undef ROW

#define ROW struct process
static const struct column processes[] = {
    STRING(command),
    STRING(host),
    INDEX(executable),
    NUMBER(pid),
    NUMBER(rank),
    NUMBER(exit_status),
    UP_TO(ended, ENDED_ABRUPTLY),
    NUMBER(id),
    NUMBER(run_id),
    NUMBER(start_ns),
    {0},
};
#undef ROW

#define ROW struct thread
static const struct column threads[] = {
    STRING(name), INDEX(process), NUMBER(tid), NUMBER(trace_from_ns), {0}};
#undef ROW

#define ROW struct owner
static const struct column owners[] = {INDEX(process), INDEX(thread), STRING_OR_NULL(phase), {0}};
#undef ROW

#define ROW struct sample
static const struct column samples[] = {
    INDEX(node),    INDEX(owner), AMOUNT(amount), AMOUNT(waiting), NUMBER(signals),
    AMOUNT(kernel), {0},
};
#undef ROW

#define ROW struct call
static const struct column calls[] = {
    INDEX(site),     INDEX(callee),    INDEX(owner),
    FLAG(uncounted), NUMBER(count),    NUMBER(process_start_ns),
    NUMBER(order),   NUMBER(untraced), {0},
};
#undef ROW

#define ROW struct block
static const struct column blocks[] = {INDEX(location), NUMBER(count), {0}};
#undef ROW

#define ROW struct timing
static const struct column timings[] = {
    INDEX(caller), INDEX(callee),
    INDEX(owner),  NUMBER(calls),
    AMOUNT(total), AMOUNT(outermost),
    AMOUNT(self),  AMOUNT(min),
    AMOUNT(max),   COLUMN("buckets", COLUMN_NUMBER, buckets, TIMING_BUCKETS, UINT64_MAX, false),
    {0},
};
#undef ROW

#define ROW struct event
static const struct column events[] = {
    NUMBER(time_ns), INDEX(function), INDEX(owner), UP_TO(depth, MAX_TRACE_DEPTH), FLAG(entry), {0},
};
#undef ROW

#define ROW struct omission
static const struct column omissions[] = {
    INDEX(module), NUMBER(what), NUMBER(reason), NUMBER(count), {0}};
#undef ROW

#define ROW struct count_request
static const struct column count_requests[] = {STRING(name), FLAG(matched), {0}};
#undef ROW

_Static_assert(TIMING_BUCKETS == 384, "the number of buckets is part of the format");

#define TABLE(home, holder, name, first_columns)                                                   \
    {                                                                                              \
        (#name), home, offsetof(holder, name), sizeof(__typeof__(*((holder *)0)->name.items)),     \
            name, first_columns                                                                    \
    }
#define OF_CODE(name, first_columns) TABLE(IN_CODE, struct code, name, first_columns)
#define OF_PROFILE(name, first_columns) TABLE(IN_PROFILE, struct profile, name, first_columns)

/* The order of these tables and the names in quotes are version 1, and never change. A new table
 * has NULL in place of the names. */
const struct table archive_tables[] = {
    {"preamble", IS_PROFILE, 0, 0, preamble,
     "clock mode period window bin_size estimated flags lost.calls lost.samples "
     "lost.truncated_stacks lost.unsampled_threads"},
    OF_PROFILE(notes, "text"),
    OF_CODE(modules, "path name build_id machine pointer_size big_endian executable stripped "
                     "unavailable mixed_builds mtime"),
    OF_CODE(sources, "path text"),
    OF_CODE(functions, "name symbol unit module source line flags address size"),
    OF_CODE(inlined_bodies, "name call_source call_line outer function"),
    OF_CODE(locations, "function source line inlined address calls_remainder"),
    OF_PROFILE(nodes, "parent location"),
    OF_PROFILE(processes, "command host executable pid rank exit_status ended id run_id start_ns"),
    OF_PROFILE(threads, "name process tid trace_from_ns"),
    OF_PROFILE(owners, "process thread phase"),
    OF_PROFILE(samples, "node owner amount waiting signals"),
    OF_PROFILE(calls, "site callee owner uncounted count process_start_ns order"),
    OF_PROFILE(blocks, "location count"),
    OF_PROFILE(timings, "caller callee owner calls total outermost self min max buckets"),
    OF_PROFILE(events, "time_ns function owner depth entry"),
    OF_PROFILE(omissions, NULL),
    OF_PROFILE(count_requests, NULL),
    {0},
};

union integer {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
};

uint64_t column_load(const struct column *column, const void *field)
{
    union integer integer = {0};
    memcpy(&integer, field, column->size);
    switch (column->size) {
    case sizeof integer.u8:
        return integer.u8;
    case sizeof integer.u16:
        return integer.u16;
    case sizeof integer.u32:
        return integer.u32;
    default:
        return integer.u64;
    }
}

void column_store(const struct column *column, void *field, uint64_t value)
{
    union integer integer;
    switch (column->size) {
    case sizeof integer.u8:
        integer.u8 = (uint8_t)value;
        break;
    case sizeof integer.u16:
        integer.u16 = (uint16_t)value;
        break;
    case sizeof integer.u32:
        integer.u32 = (uint32_t)value;
        break;
    default:
        integer.u64 = value;
    }
    memcpy(field, &integer, column->size);
}
