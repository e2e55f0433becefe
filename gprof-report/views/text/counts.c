/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Prints the two plain lists of counts: executions for -C, and records for -i. */
#include <inttypes.h>
#include <string.h>

#include "support/text.h"
#include "views/text/marks.h"
#include "views/text/sections.h"

struct execution {
    const char *path;
    uint32_t line;
    uint64_t address;
    const char *symbol;
    uint64_t count;
};

typedef VECTOR(struct execution) executions;

static int compare_executions(const void *left, const void *right)
{
    const struct execution *a = left;
    const struct execution *b = right;
    if (a->path != b->path)
        return strcmp(a->path, b->path);
    if (a->line != b->line)
        return COMPARE(a->line, b->line);
    return a->address != b->address ? COMPARE(a->address, b->address)
                                    : strcmp(a->symbol, b->symbol);
}

static void add_execution(executions *list, const struct profile *profile, struct location at,
                          uint64_t count)
{
    VECTOR_PUSH(*list,
                {at.source != NONE ? profile->code->sources.items[at.source].path : "<unknown>",
                 at.line, at.address, profile->code->functions.items[at.function].symbol, count});
}

static executions gather_executions(const struct listing *listing)
{
    const struct profile *profile = listing->profile;
    const bool unused = listing->options->unused;
    executions list = {0};
    for (uint32_t i = 0; i < profile->code->functions.count; i++) {
        const struct function_total *total = &listing->summary->functions[i];
        if (listing->selection->in_counts[i] &&
            (listing_calls(total) != 0 || (listing->selection->shown_unused[i] &&
                                           (total->counted || listing_is_idle(listing, i)))))
            add_execution(&list, profile, profile_entry_location(profile, i), listing_calls(total));
    }
    uint64_t *counts = marks_block_counts(profile);
    for (uint32_t i = 0; i < profile->code->locations.count; i++) {
        const struct location at = profile->code->locations.items[i];
        if (counts[i] != UINT64_MAX && (counts[i] != 0 || unused) &&
            listing->selection->in_counts[at.function])
            add_execution(&list, profile, at, counts[i]);
    }
    free(counts);
    VECTOR_SORT(list, compare_executions);
    return list;
}

void executions_write(struct listing *listing)
{
    executions list = gather_executions(listing);
    listing_start_section(listing);
    for (uint32_t i = 0; i < list.count && i < listing->top; i++) {
        const struct execution *execution = &list.items[i];
        text_write_terminal(listing->out, execution->path);
        fprintf(listing->out, ":%" PRIu32 ": (", execution->line);
        text_write_terminal(listing->out, execution->symbol);
        fprintf(listing->out, ":0x%" PRIx64 ") %" PRIu64 " executions\n", execution->address,
                execution->count);
    }
    listing_write_omitted(listing, list.count, "row");
    VECTOR_FREE(list);
}

static void write_record_count(FILE *out, uint32_t count, const char *kind)
{
    fprintf(out, "\t%" PRIu32 " %s record%s\n", count, kind, text_plural(count));
}

void file_info_write(const struct profile *profile, FILE *out)
{
    VECTOR_EACH (file, profile->gmon_files) {
        fputs("File `", out);
        text_write_terminal(out, file->path);
        fprintf(out, "' (version %" PRIu32 ") contains:\n", file->version);
        write_record_count(out, file->histograms, "histogram");
        write_record_count(out, file->arcs, "call-graph");
        write_record_count(out, file->blocks, "basic-block count");
    }
    if (profile->gmon_files.count != 0 && profile->processes.count == 0)
        return;
    fprintf(out, "The profile of %" PRIu32 " process image%s contains:\n", profile->processes.count,
            text_plural(profile->processes.count));
    write_record_count(out, profile->samples.count, "stack");
    write_record_count(out, profile->calls.count, "call-graph");
    write_record_count(out, profile->code->modules.count, "module");
}
