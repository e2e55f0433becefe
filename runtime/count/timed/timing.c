/* SPDX-License-Identifier: MIT */
/* Time mode: how long the calls on each arc take. */
#include "count/timed/timing.h"

#include "count/state.h"
#include "unwind/unwind.h"

/* One table serves for three kinds of key, told apart by the third word:
 *   (counter, 0, 0)                          to the arc's link
 *   (callee, calling function, its ledger)   to the timing, shared by all call sites
 *   (callee, 0, KEY_CALLEE)                  to the callee's count of running calls */
#define KEY_CALLEE (UINT64_C(1) << 32)

struct timing_constants timing_constants LARGE;

enum { FRACTION_BITS = 8 };

/* The bucket within an octave, by the bits that follow a number's leading one. */
static uint8_t bucket_of_fraction[1 << FRACTION_BITS];

/* Context: hook. */
static unsigned bucket_of(uint64_t ns)
{
    const unsigned zeros = (unsigned)__builtin_clzll(ns | 1);
    const unsigned bucket = (63 - zeros) * FORMAT_BUCKETS_PER_OCTAVE +
                            bucket_of_fraction[ns << zeros << 1 >> (64 - FRACTION_BITS)];
    return bucket < FORMAT_BUCKETS ? bucket : FORMAT_BUCKETS - 1;
}

void timing_prepare(void)
{
    /* 256 * 2^(i / 8), rounded. */
    static const uint16_t starts[FORMAT_BUCKETS_PER_OCTAVE] = {256, 279, 304, 332,
                                                               362, 395, 431, 470};
    for (size_t bucket = 0; bucket < LENGTH_OF(starts); bucket++)
        for (size_t i = starts[bucket] - starts[0]; i < sizeof bucket_of_fraction; i++)
            bucket_of_fraction[i] = (uint8_t)bucket;
    for (size_t count = 0; count < TIMING_SHORT_TICKS; count++)
        timing_constants.bucket_of_short_call[count] = (uint8_t)bucket_of(ticks_to_ns(count));
}

void timing_record(struct timing *timing, struct timing_span span)
{
    const uint64_t elapsed_ns = ticks_to_ns(span.elapsed);
    timing_add_call(timing, bucket_of(elapsed_ns), elapsed_ns, ticks_to_ns(span.self));
}

/* Context: hook. */
static struct table_key link_key(const uint64_t *counter)
{
    return (struct table_key){(uintptr_t)counter, 0, 0};
}

const struct timing_link *timing_find(const struct timed *timed, const uint64_t *counter)
{
    const struct table_key key = link_key(counter);
    return timed->timings != NULL ? (struct timing_link *)table_find(timed->timings, &key) : NULL;
}

/* Context: signal. */
static bool insert(struct thread *thread, const struct table_key *key, const void *value)
{
    struct table *const table =
        arena_table_with_room(&thread->arena, count_of(thread)->timed.timings);
    if (table == NULL || value == NULL)
        return false;
    count_of(thread)->timed.timings = table;
    return table_insert(table, key, (uintptr_t)value);
}

/* Context: signal. */
static void *find_or_allocate(struct thread *thread, const struct table_key *key, size_t size)
{
    void *value = count_of(thread)->timed.timings != NULL
                      ? (void *)table_find(count_of(thread)->timed.timings, key)
                      : NULL;
    if (value == NULL && !insert(thread, key, value = arena_allocate(&thread->arena, size)))
        return NULL;
    return value;
}

/* Context: signal. */
static format_place calling_function(const struct format_arc *arc, uintptr_t site)
{
    uintptr_t start = 0, end = 0;
    const bool by_site = FORMAT_ARC_KIND(arc->tag) == FORMAT_ARC_ENTER;
    return by_site && unwind_function_bounds(site - 1, &start, &end) ? arc->caller - (site - start)
                                                                     : arc->caller;
}

const struct timing_link *timing_add(struct format_arc *arc, uintptr_t site)
{
    struct thread *const thread = thread_current;
    const uint64_t callee = arc->callee + TABLE_LOWEST_KEY;
    struct timing *const timing = find_or_allocate(
        thread, &(struct table_key){callee, calling_function(arc, site), arc->ledger},
        sizeof *timing);
    if (timing == NULL)
        return NULL;
    if (timing->entry == NULL) {
        timing->callee_running =
            find_or_allocate(thread, &(struct table_key){callee, 0, KEY_CALLEE}, sizeof(uint64_t));
        if (timing->callee_running == NULL ||
            (timing->entry = log_append(&count_of(thread)->timed.timing_log, FORMAT_TIMINGS,
                                        sizeof *timing->entry, NULL)) == NULL)
            return NULL;
        timing->entry->min_ns = UINT64_MAX;
        timing->entry->caller = arc->caller;
        timing->entry->callee = arc->callee;
        timing->entry->kind = FORMAT_ARC_KIND(arc->tag);
        STORE(timing->entry->ledger, arc->ledger);
    }
    const struct table_key key = link_key(&arc->count);
    struct timing_link *const link = find_or_allocate(thread, &key, sizeof *link);
    if (link != NULL)
        *link = (struct timing_link){&arc->count, timing->callee_running, timing};
    return link;
}

struct format_timing *timing_end_thread(const struct timed *timed, const struct format_arc *arc)
{
    const struct timing_link *const link = timing_find(timed, &arc->count);
    if (link == NULL)
        return NULL;
    link->timing->running = *link->callee_running = 0;
    return link->timing->entry;
}

/* Context: signal. */
static void count_as_running(const struct shadow_frame *frame)
{
    if (frame->depth != 0 && frame->timing != NULL) {
        frame->timing->running++;
        ++*frame->timing->callee_running;
    }
}

void timing_recover(const struct shadow_frame *left)
{
    const struct table *const table = count_of(thread_current)->timed.timings;
    if (left->timing != NULL || left->start_ticks == 0 || table == NULL)
        return;
    for (size_t i = 0; i < table_capacity(table); i++) {
        const struct table_entry *const entry = &table->entries[i];
        const struct timing_link *const link = (const struct timing_link *)entry->value;
        if (link != NULL && entry->key.third == 0)
            link->timing->running = *link->callee_running = 0;
    }
    const struct shadow *const shadow = shadow_state.shadow;
    for (const struct shadow_frame *frame = shadow_state.top; frame > shadow->frames; frame--)
        count_as_running(frame);
    for (uint32_t i = 0; i < shadow->parked_count && i < PARKED_LIMIT; i++)
        count_as_running(&shadow->parked[i]);
}

void timing_move(struct format_timing *to, struct format_timing *from)
{
    const uint64_t calls = EXCHANGE(from->calls, 0);
    if (to->calls == 0 || from->min_ns < to->min_ns)
        to->min_ns = from->min_ns;
    if (from->max_ns > to->max_ns)
        to->max_ns = from->max_ns;
    to->total_ns += from->total_ns;
    to->outermost_ns += from->outermost_ns;
    to->self_ns += from->self_ns;
    for (unsigned i = bucket_of(from->min_ns), last = bucket_of(from->max_ns); i <= last; i++) {
        to->buckets[i] += from->buckets[i];
        from->buckets[i] = 0;
    }
    from->total_ns = from->outermost_ns = from->self_ns = from->max_ns = 0;
    from->min_ns = UINT64_MAX;
    STORE(to->calls, to->calls + calls);
}
