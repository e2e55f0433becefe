/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Prints source files with time and counts in the margin, and each call beneath its line. */
#include <inttypes.h>
#include <string.h>

#include "support/columns.h"
#include "support/file.h"
#include "support/memory.h"
#include "support/text.h"
#include "views/amount.h"
#include "views/text/marks.h"
#include "views/text/sections.h"

enum { COUNT_WIDTH = 12, COUNT_MARGIN = COUNT_WIDTH + 4 };

struct annotation {
    const struct listing *listing;
    FILE *out;
    const struct marks *marks;
    const struct marked_file *file;
    uint32_t next_mark, next_call;
    const struct mark *last_counted; /* for -x */
};

static void write_source_line(FILE *out, const char *text, size_t size)
{
    for (size_t at = 0, length; at < size; at += length) {
        uint32_t code;
        length = text_decode(text + at, size - at, &code);
        if (code == '\t' || (code != TEXT_INVALID && !text_is_control(code))) {
            fwrite_unlocked(text + at, 1, length, out);
            continue;
        }
        for (size_t i = 0; i < length; i++)
            fprintf(out, "\\x%02x", (unsigned char)text[at + i]);
    }
    putc_unlocked('\n', out);
}

static void write_margin(struct annotation *annotation, const struct mark *mark)
{
    const struct gprof_options *options = annotation->listing->options;
    listing_write_share(annotation->listing, annotation->out, mark != NULL ? mark->self : 0);
    const bool ran = mark != NULL && mark->ran;
    if (mark != NULL && (mark->counted || mark->also_inlined))
        annotation->last_counted = mark;
    else if (mark != NULL)
        mark = options->all_lines ? annotation->last_counted : NULL;
    /* Inlined code runs without being counted, so there a count of zero says nothing. */
    if (mark == NULL || (mark->count == 0 && (mark->also_inlined || ran)))
        put_spaces(annotation->out, COUNT_MARGIN);
    else if (mark->count < options->min_count && !mark->also_inlined)
        fprintf(annotation->out, "%*s -> ", COUNT_WIDTH, "#####");
    else
        fprintf(annotation->out, "%*" PRIu64 " -> ", COUNT_WIDTH, mark->count);
}

static void write_call(const struct annotation *annotation, const struct arc *arc)
{
    const struct listing *listing = annotation->listing;
    FILE *out = annotation->out;
    put_spaces(out, SHARE_MARGIN + COUNT_MARGIN - 3);
    fprintf(out, "=> %s: ", listing->labels[arc->callee]);
    if (HAS_CALLS(arc))
        fputs(amount_calls(arc->calls, arc->partial).text, out);
    /* An estimate gives no time to the calls inside a recursion. */
    const uint32_t caller = listing->lines->rows.items[arc->caller].function;
    if (listing->profile->estimated && summary_is_in_cycle(listing->summary, caller, arc->callee))
        fputs(HAS_CALLS(arc) ? ", recursive\n" : "recursive\n", out);
    else if (listing->profile->estimated && listing->summary->functions[arc->callee].misses_callers)
        fputc('\n', out); /* nor to those of a partly counted function */
    else
        fprintf(out, "%s%.2f %s (%.1f%%)\n", HAS_CALLS(arc) ? ", " : "",
                arc->total * listing->scale, listing->unit,
                percent_of(arc->total, listing->summary->amount));
}

static const struct mark *next_mark(const struct annotation *annotation)
{
    const struct marked_file *file = annotation->file;
    return annotation->next_mark < file->first_mark + file->mark_count
               ? &annotation->marks->lines.items[annotation->next_mark]
               : NULL;
}

static void write_line(struct annotation *annotation, uint32_t line, const char *text, size_t size)
{
    const struct mark *mark = next_mark(annotation);
    if (mark != NULL && mark->line != line)
        mark = NULL;
    annotation->next_mark += mark != NULL;
    write_margin(annotation, mark);
    write_source_line(annotation->out, text, size);
    const uint32_t end = annotation->file->first_call + annotation->file->call_count;
    const struct marked_call *calls = annotation->marks->calls.items;
    for (; annotation->next_call < end && calls[annotation->next_call].line == line;
         annotation->next_call++)
        write_call(annotation, &calls[annotation->next_call].arc);
}

static void write_lines(struct annotation *annotation, const char *text)
{
    for (uint32_t line = 1; *text != '\0'; line++) {
        const size_t size = strcspn(text, "\n");
        write_line(annotation, line, text, size);
        text += size + (text[size] == '\n');
    }
    for (const struct mark *mark; (mark = next_mark(annotation)) != NULL;) {
        char *note = string_format("(line %" PRIu32 ", past the end of the file)", mark->line);
        write_line(annotation, mark->line, note, strlen(note));
        free(note);
    }
}

static int compare_by_time(const void *left, const void *right)
{
    const struct mark *a = left;
    const struct mark *b = right;
    return a->self != b->self ? COMPARE(b->self, a->self) : COMPARE(a->line, b->line);
}

static int compare_by_count(const void *left, const void *right)
{
    const struct mark *a = left;
    const struct mark *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->line, b->line);
}

static void write_top_lines(const struct annotation *annotation, struct mark *marks, uint32_t count)
{
    FILE *out = annotation->out;
    const uint32_t length = annotation->listing->options->table_length;
    if (annotation->file->self > 0) {
        fprintf(out, "\n\nHottest %" PRIu32 " Lines:\n\n     Line      Self   Share\n\n", length);
        qsort(marks, count, sizeof *marks, compare_by_time);
        for (uint32_t i = 0; i < count && i < length && marks[i].self > 0; i++) {
            fprintf(out, "%9" PRIu32 "  ", marks[i].line);
            listing_write_share(annotation->listing, out, marks[i].self);
            putc_unlocked('\n', out);
        }
    }
    fprintf(out, "\n\nTop %" PRIu32 " Lines:\n\n     Line      Count\n\n", length);
    qsort(marks, count, sizeof *marks, compare_by_count);
    for (uint32_t i = 0; i < count && i < length && marks[i].count != 0; i++)
        fprintf(out, "%9" PRIu32 " %10" PRIu64 "\n", marks[i].line, marks[i].count);
}

static void write_summary(const struct annotation *annotation, const struct mark *marks,
                          uint32_t count)
{
    uint32_t executable = 0;
    uint32_t executed = 0;
    for (uint32_t i = 0; i < count; i++) {
        executable += marks[i].counted;
        executed += marks[i].counted && marks[i].count != 0;
    }
    fprintf(annotation->out,
            "\nExecution Summary:\n\n"
            "%9" PRIu32 "   Executable lines in this file\n"
            "%9" PRIu32 "   Lines executed\n"
            "%9.2f   Percent of the file executed\n\n"
            "%9" PRIu64 "   Total number of line executions\n"
            "%9.2f   Average executions per line\n",
            executable, executed, executable != 0 ? 100.0 * executed / executable : 100,
            annotation->file->count,
            executable != 0 ? (double)annotation->file->count / executable : 0);
}

static void write_file(const struct listing *listing, FILE *out, const struct marks *marks,
                       const struct marked_file *file)
{
    struct annotation annotation = {listing,          out, marks, file, file->first_mark,
                                    file->first_call, NULL};
    write_lines(&annotation, listing->profile->code->sources.items[file->source].text);
    if (listing->options->table_length == 0)
        return;
    struct mark *copy = NEW_ARRAY(struct mark, file->mark_count);
    memcpy(copy, &marks->lines.items[file->first_mark], file->mark_count * sizeof *copy);
    write_top_lines(&annotation, copy, file->mark_count);
    write_summary(&annotation, copy, file->mark_count);
    free(copy);
}

static void write_in_listing(struct listing *listing, const struct marks *marks,
                             const struct marked_file *file)
{
    listing_start_section(listing);
    fputs("*** File ", listing->out);
    text_write_terminal(listing->out, listing->profile->code->sources.items[file->source].path);
    fputs(":\n", listing->out);
    listing_write_share(listing, listing->out, file->self);
    fprintf(listing->out, "%*s(self %s and share of the run, then calls)\n", COUNT_MARGIN, "",
            listing->unit);
    write_file(listing, listing->out, marks, file);
}

/* Files of one name in several directories get FILE-ann, FILE-ann.2 and so on. */
static bool write_apart(const struct listing *listing, const struct marks *marks,
                        const struct marked_file *file, struct error *error)
{
    const struct source *sources = listing->profile->code->sources.items;
    const char *name = path_base_name(sources[file->source].path);
    uint32_t number = 1;
    for (const struct marked_file *before = marks->files.items; before < file; before++)
        number += sources[before->source].text != NULL &&
                  strcmp(path_base_name(sources[before->source].path), name) == 0;
    char *path =
        number > 1 ? string_format("%s-ann.%" PRIu32, name, number) : string_format("%s-ann", name);
    struct side_file side = {.path = path};
    FILE *memory = open_memstream(&side.text, &side.size);
    if (memory != NULL)
        write_file(listing, memory, marks, file);
    bool done = memory != NULL && !ferror(memory);
    done &= memory != NULL && fclose(memory) == 0;
    VECTOR_PUSH(*listing->report->side_files, side);
    return done || fail(error, "%s: out of memory while annotating", path);
}

static void warn_of_missing(const struct listing *listing, const struct marks *marks)
{
    const char *hottest = NULL;
    uint32_t count = 0;
    double amount = 0;
    VECTOR_EACH (file, marks->files) {
        const struct source *source = &listing->profile->code->sources.items[file->source];
        if (source->text != NULL || !file->ran)
            continue;
        hottest = count++ == 0 ? source->path : hottest;
        amount += file->self;
    }
    if (count != 0)
        warning("cannot find %" PRIu32 " source file%s with %.1f%% of the run, such as %s; name a "
                "directory with -I",
                count, text_plural(count), percent_of(amount, listing->summary->amount), hottest);
}

bool annotation_write(struct listing *listing, struct error *error)
{
    if (listing->profile->code->sources.count == 0)
        return fail(error, "no source lines are known; compile with -g to annotate the source");
    struct marks marks;
    marks_gather(&marks, listing);
    warn_of_missing(listing, &marks);
    bool done = true;
    uint32_t count = 0;
    VECTOR_EACH (file, marks.files) {
        if (!done || listing->profile->code->sources.items[file->source].text == NULL ||
            !(file->ran || listing->options->unused) || count++ >= listing->top)
            continue;
        if (listing->options->separate_files)
            done = write_apart(listing, &marks, file, error);
        else
            write_in_listing(listing, &marks, file);
    }
    listing_write_omitted(listing, count, "file");
    marks_free(&marks);
    return done;
}
