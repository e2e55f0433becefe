/* SPDX-License-Identifier: MIT */
/* The chunks that time mode and trace mode add to a recording. Both are optional to a reader. */
#ifndef ARCPROF_FORMAT_TIMED_H
#define ARCPROF_FORMAT_TIMED_H

#include "format.h"

/* Bucket i holds calls of 2^(i / 8) up to 2^((i + 1) / 8) nanoseconds; the first also holds shorter
 * ones, and the last longer ones. */
enum { FORMAT_BUCKETS_PER_OCTAVE = 8, FORMAT_BUCKETS = 40 * FORMAT_BUCKETS_PER_OCTAVE };

/* FORMAT_TIMINGS is an array of these: the finished calls from one function to another, in elapsed
 * nanoseconds less the hooks' own cost. Entries may repeat, and add up. */
struct format_timing {
    format_place caller; /* as in struct format_arc; one of the call sites stands for all */
    format_place callee;
    uint64_t calls;
    uint64_t total_ns;     /* a call inside another of this entry adds nothing */
    uint64_t outermost_ns; /* only calls made while the callee was not already running */
    uint64_t self_ns;      /* less the time in instrumented callees */
    uint64_t min_ns, max_ns;
    uint32_t kind;   /* enum format_arc_kind */
    uint32_t ledger; /* published */
    uint64_t buckets[FORMAT_BUCKETS];
};

enum { FORMAT_EVENT_ENTRY = 1, FORMAT_LAPS = 1 << 12, FORMAT_OPEN_CALLS = 256 };

/* `depth` is the number of calls around this one. `lap` is the event's number divided by the ring's
 * capacity: it tells which events belong together in a ring that was copied while it turned. */
#define FORMAT_EVENT_TAG(lap, depth, entry) ((uint32_t)(lap) << 20 | (depth) << 1 | (entry))
#define FORMAT_EVENT_LAP(tag) ((tag) >> 20)
#define FORMAT_EVENT_DEPTH(tag) (((tag)&0xfffffU) >> 1)

struct format_event {
    uint64_t time_ns;   /* CLOCK_REALTIME */
    format_place place; /* the function's address, as the callee of a FORMAT_ARC_ENTER */
    uint32_t tag;
    uint32_t ledger; /* published; zero while the event is being overwritten */
};

/* FORMAT_TRACE is one ring. Threads that run one after another may share it. */
struct format_trace {
    uint64_t written;  /* event number n is at n % capacity */
    uint64_t capacity; /* a power of two */
    /* By depth, the entries of the calls that are running, which the ring may have lost. */
    struct format_event open[FORMAT_OPEN_CALLS];
    struct format_event events[];
};

_Static_assert(sizeof(struct format_timing) == 2632, "the layout is a promise");
_Static_assert(sizeof(struct format_event) == 24, "the layout is a promise");
_Static_assert(sizeof(struct format_trace) == 6160, "the layout is a promise");

#endif
