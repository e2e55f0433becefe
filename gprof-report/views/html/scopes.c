/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes the page's scopes: the whole profile, and each part that its selector offers. The script
 * adds up samples and calls for itself. Whatever takes judgement is worked out here, by the code
 * that the other views use, so that the page says what they say. */
#include "compare/comparison.h"
#include "model/overview/overview.h"
#include "model/timed/call_times.h"
#include "support/memory.h"
#include "views/html/document.h"
#include "views/html/warnings.h"
#include "views/parts.h"
#include "views/timed/views.h"

/* Under one heading. An answer takes a look at every function's name and path, which would add
 * seconds if each of thousands of threads had one. */
enum { MOST_PARTS_OFFERED = 2000, MOST_PARTS_ANSWERED = 64 };

struct heading {
    const char *title;
    enum split split;
};

struct offer {
    uint32_t part;
    uint32_t threads;
    double amount;
};

typedef VECTOR(struct offer) offer_list;

/* The base's amount is always told; the rest of its header only where it casts doubt. */
static void add_base_cautions(struct header *header, const struct report *report)
{
    struct report base = *report;
    base.profile = report->comparison->base;
    base.summary = report->comparison->base_summary;
    base.comparison = NULL;
    struct header own;
    header_compose(&own, &base);
    const uint32_t first_note = own.lines.count - base.profile->notes.count;
    for (uint32_t i = 0; i < own.lines.count; i++) {
        const struct header_line *line = &own.lines.items[i];
        if (line->caution || i >= first_note)
            VECTOR_PUSH(header->lines, {.text = string_format("In the base: %s", line->text),
                                        .caution = line->caution});
    }
    header_free(&own);
}

static void write_lines(struct json *json, const char *key, const struct header *header,
                        uint32_t first, uint32_t end)
{
    json_open(json, key, '[');
    for (uint32_t i = first; i < end; i++) {
        json_open(json, NULL, '{');
        json_text(json, "text", header->lines.items[i].text);
        json_bool(json, "caution", header->lines.items[i].caution);
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* The warnings hold for every scope, so only the whole profile has them. */
static void write_header(struct json *json, const struct report *report)
{
    struct header header;
    header_compose(&header, report);
    if (report->comparison != NULL)
        add_base_cautions(&header, report);
    const uint32_t own_lines = header.lines.count;
    header_add_warnings(&header);
    write_lines(json, "header", &header, 0, own_lines);
    if (report->part == NULL)
        write_lines(json, "warnings", &header, own_lines, header.lines.count);
    header_free(&header);
}

static void write_call_time(struct json *json, const struct call_time *row)
{
    json_open(json, NULL, '{');
    page_write_index(json, "caller", row->caller);
    page_write_index(json, "callee", row->callee);
    timed_write_durations(json, row);
    json_close(json, '}');
}

static void write_answer(struct json *json, const struct report *report)
{
    struct overview overview;
    overview_compute(&overview, report->profile, report->summary);
    const struct arc *from = overview.costliest_from;
    json_open(json, "answer", '{');
    page_write_index(json, "costliest", overview.costliest);
    json_number(json, "direct",
                overview.costliest != NONE ? overview.direct[overview.costliest] : 0);
    page_write_index(json, "caller", from != NULL ? from->caller : NONE);
    PAGE_WRITE_COLUMN(json, "path", row, overview.path, json_count(json, NULL, row->function));
    json_close(json, '}');
    overview_free(&overview);
}

static void write_findings(struct json *json, const struct report *report)
{
    write_header(json, report);
    struct call_times times;
    call_times_compute(&times, report->profile);
    PAGE_WRITE_COLUMN(json, "functionTimes", row, times.functions, write_call_time(json, row));
    PAGE_WRITE_COLUMN(json, "arcTimes", row, times.arcs, write_call_time(json, row));
    call_times_free(&times);
}

/* Links hold these keys, so their spelling must not change. */
static char *key_of(const struct part *part, enum split split)
{
    if (split == SPLIT_PROCESSES)
        return string_format("process-%u", part->owner.process);
    if (split == SPLIT_THREADS)
        return string_format("thread-%u", part->owner.thread);
    if (split == SPLIT_THREAD_NAMES)
        return string_format("name-%s", part->title);
    return part->owner.phase != NULL ? string_format("phase-%s", part->owner.phase)
                                     : string_copy("no-phase");
}

static void write_part(struct json *json, const struct report *whole, const struct parts *parts,
                       const struct offer *offer, enum split split, bool answered)
{
    struct profile slice;
    struct summary summary;
    part_slice(&slice, whole->profile, parts, offer->part);
    summary_compute(&summary, &slice);
    struct report report = *whole;
    report.profile = &slice;
    report.summary = &summary;
    report.comparison = NULL;
    report.part = &parts->list.items[offer->part];

    char *key = key_of(report.part, split);
    char *label = string_copy(report.part->title);
    if (split == SPLIT_THREAD_NAMES)
        string_append(&label, " (%u threads)", offer->threads);
    json_open(json, NULL, '{');
    json_text(json, "key", key);
    json_text(json, "label", label);
    json_number(json, "amount", summary.amount);
    json_open(json, "owners", '[');
    for (uint32_t owner = 0; owner < slice.owners.count; owner++)
        if (parts->of_owner[owner] == offer->part)
            json_count(json, NULL, owner);
    json_close(json, ']');
    write_findings(json, &report);
    if (answered)
        write_answer(json, &report);
    json_close(json, '}');

    free(label);
    free(key);
    summary_free(&summary);
    profile_free(&slice);
}

static int compare_offers(const void *left, const void *right)
{
    const struct offer *a = left, *b = right;
    return a->amount != b->amount ? COMPARE(b->amount, a->amount) : COMPARE(a->part, b->part);
}

/* The parts worth choosing, the costliest first. A part that stands alone is no choice. */
static offer_list find_offers(const struct profile *profile, const struct parts *parts,
                              enum split split)
{
    struct offer *all = NEW_ARRAY(struct offer, parts->list.count);
    bool *thread_seen = NEW_ARRAY(bool, profile->threads.count);
    VECTOR_EACH (sample, profile->samples)
        all[parts->of_owner[sample->owner]].amount += sample->amount;
    for (uint32_t i = 0; i < profile->owners.count; i++) {
        const uint32_t thread = profile->owners.items[i].thread;
        if (parts->of_owner[i] == NONE || thread == NONE || thread_seen[thread])
            continue;
        thread_seen[thread] = true;
        all[parts->of_owner[i]].threads++;
    }

    offer_list offers = {0};
    uint32_t known = 0;
    for (uint32_t i = 0; i < parts->list.count; i++) {
        const struct owner *owner = &parts->list.items[i].owner;
        if (split != SPLIT_PHASES &&
            (split == SPLIT_PROCESSES ? owner->process : owner->thread) == NONE)
            continue;
        known++;
        all[i].part = i;
        if (split != SPLIT_THREAD_NAMES || all[i].threads > 1)
            VECTOR_PUSH(offers, all[i]);
    }
    if (known == 1 && parts->list.items[0].owner.phase == NULL)
        offers.count = 0;
    VECTOR_SORT(offers, compare_offers);
    free(thread_seen);
    free(all);
    return offers;
}

static void write_heading(struct json *json, const struct report *report,
                          const struct heading *heading)
{
    struct parts parts;
    parts_find(&parts, report->profile, heading->split);
    offer_list offers = find_offers(report->profile, &parts, heading->split);
    if (offers.count > 0) {
        json_open(json, NULL, '{');
        json_text(json, "title", heading->title);
        json_count(json, "count", offers.count);
        if (offers.count > MOST_PARTS_OFFERED)
            offers.count = MOST_PARTS_OFFERED;
        PAGE_WRITE_COLUMN(json, "parts", offer, offers,
                          write_part(json, report, &parts, offer, heading->split,
                                     offer - offers.items < MOST_PARTS_ANSWERED));
        json_close(json, '}');
    }
    VECTOR_FREE(offers);
    parts_free(&parts);
}

void page_write_scopes(struct json *json, const struct report *report)
{
    static const struct heading headings[] = {
        {"Phases", SPLIT_PHASES},
        {"Processes", SPLIT_PROCESSES},
        {"Threads by name", SPLIT_THREAD_NAMES},
        {"Threads", SPLIT_THREADS},
    };
    json_open(json, "whole", '{');
    write_findings(json, report);
    write_answer(json, report);
    json_close(json, '}');

    /* An estimate exists only for the profile as a whole. */
    json_open(json, "headings", '[');
    for (size_t i = 0; i < LENGTH_OF(headings) && !report->profile->estimated; i++)
        write_heading(json, report, &headings[i]);
    json_close(json, ']');
}
