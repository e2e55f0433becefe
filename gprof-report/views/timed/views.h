/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The reports of time mode and trace mode, and what they share. */
#ifndef VIEWS_TIMED_VIEWS_H
#define VIEWS_TIMED_VIEWS_H

#include "model/timed/call_times.h"
#include "support/json.h"
#include "views/text/listing.h"

extern const struct view view_trace, view_call_sequence;

void timed_write_tables(struct listing *listing);
/* Adds the member "timings". `ids` gives each function's id. */
void timed_write_json(struct json *json, const struct profile *profile, const uint32_t *ids);
/* Adds the row's times to an open object. */
void timed_write_durations(struct json *json, const struct call_time *row);

/* Whether -finstrument-functions counted any call. */
bool timed_has_hooks(const struct profile *profile);

void timed_trace_needs(const struct view_options *options, struct read_options *read);
/* Fails, and says what to do, unless the profile was traced. `option` asked for the trace. */
bool timed_require_trace(const struct profile *profile, const char *option, struct error *error);

/* Which of its ends the trace lacks, for a call with any of enum traced_flag. */
const char *timed_describe_call(uint32_t flags);

#endif
