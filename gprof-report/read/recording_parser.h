/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the files that decode a recording share. Each check fails with the offset in hand. */
#ifndef READ_RECORDING_PARSER_H
#define READ_RECORDING_PARSER_H

#include "read/recording.h"
#include "support/cursor.h"

/* Chunks come in any order, so what is referred to is read in a pass before what refers to it. */
enum pass { PASS_NAMES, PASS_TABLES, PASS_ENTRIES };

struct parser {
    struct recording *recording;
    const struct file *earlier; /* or NULL */
    struct error *error;
    bool may_dangle; /* an id may lead nowhere */
    bool has_process;
    uint64_t calls, weight, signals, timed_calls; /* so far */
    struct format_chunk chunk;
    size_t item_offset; /* of the chunk or entry in hand */
    struct cursor at;   /* ends with the chunk */
};

bool parser_damaged(const struct parser *parser, const char *format, ...) PRINTF_LIKE(2);
/* Id 0 refers to nothing. */
bool parser_check_id(const struct parser *parser, enum format_kind kind, uint32_t id);
bool parser_check_place(const struct parser *parser, format_place place);
bool parser_add_up(const struct parser *parser, uint64_t *total, uint64_t amount);
/* A chunk that runs short is left out if the file's end cut it, and is damage otherwise. */
bool parser_ran_short(const struct parser *parser, const char *what);
/* Reads the field that publishes an entry. 0 if the entry does not count. */
uint32_t parser_read_ledger_id(struct parser *parser);

/* recording_counted.c */
bool parser_read_counted(struct parser *parser);
bool parser_read_binding(struct parser *parser, enum pass pass, uint64_t id);
bool parser_read_count_request(struct parser *parser);

/* recording_timed.c */
bool parser_read_timing(struct parser *parser, enum pass pass, uint64_t id);
bool parser_read_trace(struct parser *parser);

#endif
