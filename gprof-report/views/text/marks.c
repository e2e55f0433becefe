/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Adds up time and counts by source line, over all the functions that share a line. */
#include "views/text/marks.h"

#include <string.h>

#include "model/amount.h"
#include "support/memory.h"

struct gathering {
    struct marks *marks;
    const struct listing *listing;
    struct map index; /* of marks, by source and line */
};

/* NULL for a row with no line, or of a function that was not chosen. */
static struct mark *mark_of(struct gathering *gathering, uint32_t index)
{
    const struct line_row *row = &gathering->listing->lines->rows.items[index];
    if (row->source == NONE || !gathering->listing->selection->in_source[row->function])
        return NULL;
    uint32_t *mark = map_entry(&gathering->index, row->source, row->line);
    if (*mark == NONE)
        *mark = VECTOR_PUSH(gathering->marks->lines, {.source = row->source, .line = row->line});
    return &gathering->marks->lines.items[*mark];
}

/* Whether the function's count is known, even if it is zero. A function may have run without being
 * counted, as main does in glibc's gmon.out. One that the profile never saw is known to be idle
 * only if its source file was compiled with hooks. */
static bool has_count(const struct listing *listing, uint32_t function, bool file_has_hooks)
{
    const struct function_total *total = &listing->summary->functions[function];
    return total->present ? total->counted : file_has_hooks && listing_is_idle(listing, function);
}

static void mark_rows(struct gathering *gathering)
{
    const struct listing *listing = gathering->listing;
    const struct function *functions = listing->profile->code->functions.items;
    bool *hooked = NEW_ARRAY(bool, listing->profile->code->sources.count);
    for (uint32_t i = 0; i < listing->profile->code->functions.count; i++) {
        if (listing->summary->functions[i].counted && functions[i].source != NONE)
            hooked[functions[i].source] = true;
    }
    for (uint32_t row = 0; row < listing->selection->row_count; row++) {
        struct mark *mark = mark_of(gathering, row);
        if (mark == NULL)
            continue;
        mark->self += listing->lines->rows.items[row].self;
        if (row < listing->profile->code->functions.count &&
            has_count(listing, row, hooked[mark->source])) {
            mark->counted = true;
            mark->count = count_sum(mark->count, listing_calls(&listing->summary->functions[row]));
        }
        if (row < listing->profile->code->functions.count)
            mark->also_inlined |= (functions[row].flags & FUNCTION_ALSO_INLINED) != 0;
        mark->ran |= mark->self > 0 || mark->count != 0;
    }
    free(hooked);
}

uint64_t *marks_block_counts(const struct profile *profile)
{
    uint64_t *counts = NEW_ARRAY(uint64_t, profile->code->locations.count);
    memset(counts, 0xff, profile->code->locations.count * sizeof *counts);
    VECTOR_EACH (block, profile->blocks) {
        uint64_t *count = &counts[block->location];
        *count = *count == UINT64_MAX ? block->count : count_sum(*count, block->count);
    }
    return counts;
}

/* A line ran as often as its busiest block. */
static void mark_blocks(struct gathering *gathering)
{
    const struct listing *listing = gathering->listing;
    uint64_t *counts = marks_block_counts(listing->profile);
    VECTOR_EACH (block, listing->profile->blocks) {
        struct mark *mark = mark_of(gathering, listing->lines->row_of[block->location]);
        if (mark == NULL)
            continue;
        if (counts[block->location] > mark->count)
            mark->count = counts[block->location];
        mark->counted = true;
        mark->ran |= mark->count != 0;
    }
    free(counts);
}

static void mark_calls(struct gathering *gathering)
{
    const struct listing *listing = gathering->listing;
    arc_list sites;
    lines_split_arcs(&sites, listing->lines, listing->profile, listing->summary);
    VECTOR_EACH (site, sites) {
        struct mark *mark = site->caller != NONE ? mark_of(gathering, site->caller) : NULL;
        if (mark == NULL)
            continue;
        mark->ran |= site->calls != 0 || site->total > 0;
        VECTOR_PUSH(gathering->marks->calls, {mark->source, mark->line, *site});
    }
    VECTOR_FREE(sites);
}

static int compare_marks(const void *left, const void *right)
{
    const struct mark *a = left;
    const struct mark *b = right;
    return COMPARE(PAIR(a->source, a->line), PAIR(b->source, b->line));
}

static int compare_calls(const void *left, const void *right)
{
    const struct marked_call *a = left;
    const struct marked_call *b = right;
    if (a->source != b->source || a->line != b->line)
        return COMPARE(PAIR(a->source, a->line), PAIR(b->source, b->line));
    if (a->arc.total != b->arc.total)
        return COMPARE(b->arc.total, a->arc.total);
    return COMPARE(PAIR(a->arc.callee, a->arc.caller), PAIR(b->arc.callee, b->arc.caller));
}

static int compare_files(const void *left, const void *right, void *context)
{
    const struct source *sources = context;
    const struct marked_file *a = left;
    const struct marked_file *b = right;
    int order = compare_amounts(b->self, a->self);
    if (order == 0)
        order = COMPARE(b->count, a->count);
    return order != 0 ? order : strcmp(sources[a->source].path, sources[b->source].path);
}

static void find_files(struct marks *marks, const struct profile *profile)
{
    uint32_t call = 0;
    for (uint32_t line = 0; line < marks->lines.count;) {
        struct marked_file file = {
            .source = marks->lines.items[line].source, .first_mark = line, .first_call = call};
        for (; line < marks->lines.count && marks->lines.items[line].source == file.source;
             line++) {
            file.self += marks->lines.items[line].self;
            file.count = count_sum(file.count, marks->lines.items[line].count);
            file.ran |= marks->lines.items[line].ran;
        }
        while (call < marks->calls.count && marks->calls.items[call].source == file.source)
            call++;
        file.mark_count = line - file.first_mark;
        file.call_count = call - file.first_call;
        VECTOR_PUSH(marks->files, file);
    }
    if (marks->files.count > 1)
        qsort_r(marks->files.items, marks->files.count, sizeof *marks->files.items, compare_files,
                profile->code->sources.items);
}

void marks_gather(struct marks *marks, const struct listing *listing)
{
    *marks = (struct marks){0};
    struct gathering gathering = {.marks = marks, .listing = listing};
    mark_rows(&gathering);
    mark_blocks(&gathering);
    mark_calls(&gathering);
    map_free(&gathering.index);
    VECTOR_SORT(marks->lines, compare_marks);
    VECTOR_SORT(marks->calls, compare_calls);
    find_files(marks, listing->profile);
}

void marks_free(struct marks *marks)
{
    VECTOR_FREE(marks->lines);
    VECTOR_FREE(marks->calls);
    VECTOR_FREE(marks->files);
}
