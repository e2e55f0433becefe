/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Composes the trust header. */
#include "views/header.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "model/parts.h"
#include "support/memory.h"
#include "support/text.h"
#include "views/header_lines.h"
#include "views/terminal.h"
#include "views/timed/views.h"

enum {
    TRUSTED_SAMPLES = 100,
    MISSED_SAMPLES = 10, /* fewer are explained by the start and end of any process */
};

#define Z_95 1.96          /* standard deviations that hold 95% of a normal distribution */
#define NOTABLE_SHARE 0.01 /* of the total: worth a mention */
#define LARGE_SHARE 0.10   /* of the total: worth a sentence of advice */

void header_add(struct header *header, enum tone tone, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    VECTOR_PUSH(header->lines, {string_format_list(format, arguments), tone == CAUTION});
    va_end(arguments);
}

void header_extend(struct header *header, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *more = string_format_list(format, arguments);
    va_end(arguments);
    string_append(&header->lines.items[header->lines.count - 1].text, "%s", more);
    free(more);
}

static double share_of(double amount, const struct report *report)
{
    return report->summary->amount > 0 ? amount / report->summary->amount : 0;
}

/* All zeros if the report has no such row. */
static struct function_total synthetic_total(const struct report *report, const char *name)
{
    for (uint32_t i = 0; i < report->profile->code->functions.count; i++) {
        const struct function *function = &report->profile->code->functions.items[i];
        if ((function->flags & FUNCTION_SYNTHETIC) && strcmp(function->name, name) == 0)
            return report->summary->functions[i];
    }
    return (struct function_total){0};
}

static double synthetic_share(const struct report *report, const char *name)
{
    return share_of(synthetic_total(report, name).self, report);
}

static void describe_one_process(struct header *header, const struct process *process)
{
    header_add(header, process->ended == ENDED_ABRUPTLY ? CAUTION : PLAIN, "Process %d (%.200s) ",
               process->pid, process->command);
    if (process->ended == ENDED_EXIT)
        header_extend(header, "exited with status %d.", process->exit_status);
    else if (process->ended == ENDED_EXEC)
        header_extend(header, "ended by exec.");
    else if (process->ended == ENDED_RUNNING)
        header_extend(header, "is still running.");
    else
        header_extend(header, "ended abruptly: by a signal, _exit, or exec of an unprofiled "
                              "program.");
}

static void describe_processes(struct header *header, const struct profile *profile)
{
    static const char *const endings[] = {
        [ENDED_EXIT] = "exited",
        [ENDED_EXEC] = "ended by exec",
        [ENDED_RUNNING] = "still running",
        [ENDED_ABRUPTLY] = "ended abruptly (by a signal, _exit, or exec of an unprofiled program)",
    };
    if (profile->processes.count == 1)
        describe_one_process(header, &profile->processes.items[0]);
    if (profile->processes.count <= 1)
        return;
    uint32_t counts[LENGTH_OF(endings)] = {0};
    struct map runs = {0};
    VECTOR_EACH (process, profile->processes) {
        counts[process->ended]++;
        map_entry(&runs, process->run_id, 0);
    }
    header_add(header, counts[ENDED_ABRUPTLY] ? CAUTION : PLAIN, "%u processes",
               profile->processes.count);
    if (runs.count > 1)
        header_extend(header, " of %zu runs", runs.count);
    else
        header_extend(header, " (%.200s, ...)", profile->processes.items[0].command);
    map_free(&runs);
    const char *separator = ":";
    for (size_t i = 0; i < LENGTH_OF(endings); i++) {
        if (counts[i] == 0)
            continue;
        header_extend(header, "%s %u %s", separator, counts[i], endings[i]);
        separator = ",";
    }
    header_extend(header, ".");
}

/* Only user code is sampled off the tick. */
static void describe_kernel_sampling(struct header *header, const struct report *report)
{
    const double notable_seconds = 0.5, notable_share = 0.25;
    const double kernel = report->summary->kernel;
    if (profile_knows_kernel(report->profile) && kernel >= notable_seconds &&
        share_of(kernel, report) >= notable_share)
        header_add(
            header, PLAIN,
            "Time in the kernel is sampled on its tick. For work with a fixed period, it may "
            "be wrong by more than the margin; under ARCPROF_CLOCK=wall it is not.");
}

/* Why samples stayed on the tick, or NULL. They are then no random draws, and have no margin. */
static const char *cause_of_tick(const struct report *report)
{
    const uint32_t flags = report->profile->flags;
    if (report->summary->signals == 0)
        return NULL;
    if (flags & FORMAT_FLAG_ON_TICK)
        return "where no other timer was allowed, safe and cheap enough";
    if ((flags & FORMAT_FLAG_BEGAN_ON_TICK) && !(flags & FORMAT_FLAG_LEFT_TICK))
        return "since no thread ran for long enough to leave it";
    return NULL;
}

static void describe_amount(struct header *header, const struct report *report)
{
    const struct summary *summary = report->summary;
    const enum format_clock clock = report->profile->clock;
    if (profile_is_time(report->profile))
        header_add(header, PLAIN, "%.*f seconds of %s", summary->amount < 1 ? 3 : 2,
                   summary->amount,
                   clock == FORMAT_CLOCK_CPU ? "CPU time" : "wall time, summed over threads,");
    else
        header_add(header, PLAIN, "%.0f %s", summary->amount, profile_unit(report->profile));
    header_extend(header, " in %" PRIu64 " sample%s", summary->signals,
                  text_plural(summary->signals));
    /* The margin of a share is widest at one half. */
    const double margin = 100 * Z_95 * sqrt(0.25 / fmax((double)summary->signals, 1));
    const char *tick_cause = cause_of_tick(report);
    if (tick_cause != NULL)
        header_extend(header, "; error margin unknown");
    else if (summary->signals > 0)
        header_extend(header, "; error margin of a share: %.2g points (95%% confidence)", margin);
    header_extend(header, ".");
    if (clock == FORMAT_CLOCK_WALL)
        header_add(header, PLAIN, "On the CPU: %.2f seconds. Off the CPU, waiting: %.2f (%.1f%%).",
                   fmax(summary->amount - summary->waiting, 0), summary->waiting,
                   100 * share_of(summary->waiting, report));
    if (profile_knows_kernel(report->profile) && share_of(summary->kernel, report) >= NOTABLE_SHARE)
        header_extend(header, " In the kernel: %.1f%%.", 100 * share_of(summary->kernel, report));
    if (tick_cause != NULL)
        header_add(
            header, PLAIN,
            "Samples kept to the kernel's tick %s. If no work has a fixed period, the margin "
            "is %.2g points. If some has, its shares may be far out; under ARCPROF_CLOCK=wall "
            "they are not.",
            tick_cause, margin);
    else
        describe_kernel_sampling(header, report);
    if (report->profile->window > 0)
        header_add(header, PLAIN, "This covers a window of %.2f seconds.", report->profile->window);
}

/* Whether the report is on less than the whole run, which it then cannot judge. */
static bool is_partial(const struct report *report)
{
    return report->part != NULL || report->profile->window > 0 ||
           (report->filtered & (FILTERED_OWNERS | FILTERED_SUBTREES | FILTERED_MODULES));
}

static void describe_shortness(struct header *header, const struct report *report)
{
    if (report->summary->signals >= TRUSTED_SAMPLES || report->options->watching)
        return;
    if (profile_is_fragment(report->profile)) {
        header_add(header, CAUTION, "Too few samples are left to trust the times.");
        return;
    }
    if (is_partial(report))
        header_add(header, CAUTION, "This part is too short to trust its times.");
    else if (report->summary->signals == 0)
        header_add(header, CAUTION,
                   "The run was too short for a single sample, so no function has time.");
    else
        header_add(header, CAUTION, "The run was too short to trust its times.");
    header_extend(header, " Counts do not depend on samples. Run longer%s.",
                  report->profile->processes.count > 0 ? ", sum several runs, or raise ARCPROF_RATE"
                                                       : ", or sum several runs");
}

/* Idle threads swell the sum of wall time at no cost, so a share of that would hide any overhead.
 */
static void describe_wall_overhead(struct header *header, const struct report *report)
{
    const struct function_total own = synthetic_total(report, NAME_PROFILER);
    const double own_running = own.self - own.self_waiting;
    const double running = report->summary->amount - report->summary->waiting;
    header_extend(header, " Profiler overhead: %.3f seconds, %.1f%% of the time on the CPU.",
                  own_running, running > 0 ? 100 * own_running / running : 0);
}

static bool was_patched(const struct code *code)
{
    VECTOR_EACH (module, code->modules)
        if (module->patched_functions > 0)
            return true;
    return false;
}

/* --count takes some microseconds for each function of a module, which shows in a short run. */
static void explain_overhead(struct header *header, const struct report *report)
{
    const double short_seconds = 0.25;
    const struct profile *profile = report->profile;
    const struct function_total own = synthetic_total(report, NAME_PROFILER);
    if (was_patched(profile->code) && profile_is_time(profile) && !is_partial(report) &&
        share_of(own.self, report) >= LARGE_SHARE &&
        own.self < short_seconds * profile->processes.count)
        header_extend(header, " That includes patching, once for each start.");
}

static void describe_attribution(struct header *header, const struct report *report)
{
    const double overhead = synthetic_share(report, NAME_PROFILER);
    const double unsampled = synthetic_share(report, NAME_UNSAMPLED);
    if (report->profile->estimated)
        header_add(header, CAUTION,
                   "Callers' time is estimated from call counts, as in GNU gprof.");
    else
        header_add(header, PLAIN, "Callers' time is measured from stacks.");
    if (report->profile->processes.count == 0)
        header_add(header, PLAIN,
                   "A plain gmon.out holds no stacks and no libraries. To record them, link with "
                   "-larcprof, or run the program under arcprof.");
    else if (overhead > 0 && report->summary->waiting > 0)
        describe_wall_overhead(header, report);
    else if (overhead > 0 || !is_partial(report)) /* a filter may have dropped <profiler> */
        header_extend(header, " Profiler overhead: %.1f%%.", 100 * overhead);
    explain_overhead(header, report);
    if (unsampled >= LARGE_SHARE && !profile_is_fragment(report->profile) &&
        unsampled * report->summary->amount >= MISSED_SAMPLES * report->profile->period)
        header_add(
            header, CAUTION,
            "No sample saw %.1f%% of the time, shown as " NAME_UNSAMPLED
            ": short threads and processes escape the timer. A higher ARCPROF_RATE sees more.",
            100 * unsampled);
}

static void describe_losses(struct header *header, const struct losses *lost)
{
    if (lost->calls > 0)
        header_add(header, CAUTION, "Lost: %" PRIu64 " call%s that could not be counted.",
                   lost->calls, text_plural(lost->calls));
    if (lost->samples > 0)
        header_add(header, CAUTION, "Lost: %" PRIu64 " sample%s that could not be stored.",
                   lost->samples, text_plural(lost->samples));
    if (lost->truncated_stacks > 0)
        header_add(header, CAUTION,
                   "Lost: the outer frames of %" PRIu64 " stack%s, shown under " NAME_TRUNCATED ".",
                   lost->truncated_stacks, text_plural(lost->truncated_stacks));
    if (lost->unsampled_threads > 0)
        header_add(header, CAUTION, "Lost: all samples of %" PRIu64 " thread%s that got no timer.",
                   lost->unsampled_threads, text_plural(lost->unsampled_threads));
}

static void describe_flags(struct header *header, uint32_t flags)
{
    static const struct {
        uint32_t flag;
        enum tone tone;
        const char *text;
    } sentences[] = {
        {FORMAT_FLAG_INCOMPLETE, CAUTION,
         "A recording is incomplete: its file could not grow (a full disk, or a limit), so counts "
         "and times may be too low."},
        {PROFILE_FLAG_CUT, CAUTION,
         "A recording was cut short, so counts and times may be too low."},
        {FORMAT_FLAG_HOOKS_BYPASSED, CAUTION,
         "Calls went to glibc's mcount and were not counted. Link the executable itself with "
         "-larcprof, or run it under the launcher, arcprof."},
        {FORMAT_FLAG_CLOCK_FALLBACK, CAUTION,
         "The clock or rate asked for was refused, so the run fell back to CPU time at the "
         "kernel's tick."},
        {FORMAT_FLAG_SIGNAL_TAKEN, CAUTION,
         "A process took over the profiler's signal, so the profiler stood aside: its time from "
         "then on was not sampled."},
        {FORMAT_FLAG_VALGRIND, CAUTION,
         "A process ran under Valgrind, so the profiler stood aside: its calls were counted, and "
         "its time was not sampled."},
        {FORMAT_FLAG_PATCH_REFUSED, PLAIN,
         "The system forbids writable code, so calls were counted by the slower first tier."},
        {FORMAT_FLAG_PATCH_DEBUGGER, PLAIN,
         "A debugger was attached, so calls were counted by the slower first tier."},
        {FORMAT_FLAG_WAS_PAUSED, PLAIN, "Profiling was paused for a part, which is left out."},
        {FORMAT_FLAG_NO_WRAPPERS, PLAIN,
         "Linked with libarcprof.a: a thread is sampled only from its first counted call, and not "
         "while it blocks SIGURG."},
    };
    for (size_t i = 0; i < LENGTH_OF(sentences); i++)
        if (flags & sentences[i].flag)
            header_add(header, sentences[i].tone, "%s", sentences[i].text);
}

bool header_blames_build(const struct report *report)
{
    return !is_partial(report) && !(report->filtered & FILTERED_HIDDEN) &&
           profile_lacks_hooks(report->profile);
}

static void describe_missing_counts(struct header *header, const struct report *report)
{
    if (header_blames_build(report))
        header_add(header, CAUTION, "No calls were counted. " COUNTING_ADVICE);
}

static void describe_mode(struct header *header, const struct report *report)
{
    const struct profile *profile = report->profile;
    if (profile->mode == FORMAT_MODE_COUNT)
        return;
    const bool traced = profile->mode == FORMAT_MODE_TRACE;
    if (!timed_has_hooks(profile)) {
        if (profile->window == 0 && !profile_is_fragment(profile) &&
            !(profile->flags & FORMAT_FLAG_WAS_PAUSED))
            header_add(header, CAUTION,
                       "ARCPROF_MODE=%s had no effect: no code that ran was compiled with "
                       "-finstrument-functions.",
                       traced ? "trace" : "time");
    } else if (traced) {
        header_add(header, PLAIN, "Calls were traced: see --call-sequence and --format=trace.");
    } else if (report->filtered & FILTERED_SUBTREES) {
        header_add(header, PLAIN,
                   "A function has no elapsed times if the filter keeps only a part of them.");
    }
}

static void describe_stripped_modules(struct header *header, const struct report *report)
{
    const struct profile *profile = report->profile;
    double *amounts = NEW_ARRAY(double, profile->code->modules.count);
    for (uint32_t i = 0; i < profile->code->functions.count; i++)
        if (profile->code->functions.items[i].module != NONE)
            amounts[profile->code->functions.items[i].module] += report->summary->functions[i].self;
    for (uint32_t i = 0; i < profile->code->modules.count; i++) {
        const struct module *module = &profile->code->modules.items[i];
        const double share = share_of(amounts[i], report);
        if (module->stripped && !module->unavailable && module->path[0] == '/' &&
            share >= LARGE_SHARE)
            header_add(header, CAUTION,
                       "%.0f%% lies in %s, which is stripped. For all its names, install its debug "
                       "package (%s), try --debuginfod, or build it without -s and strip.",
                       100 * share, module->name,
                       text_starts_with(module->name, "libc.so") ? "libc6-dbg or glibc-debuginfo"
                                                                 : "-dbgsym or -debuginfo");
    }
    free(amounts);
}

/* Finding inlined code takes DWARF, which the default report does not read. This is its symptom. */
static void describe_busy_main(struct header *header, const struct report *report)
{
    const struct profile *profile = report->profile;
    if (report->options->inlines || report->options->gprof.lines || is_partial(report) ||
        report->summary->signals < TRUSTED_SAMPLES)
        return;
    for (uint32_t i = 0; i < profile->code->functions.count; i++) {
        const double share = share_of(report->summary->functions[i].self, report);
        if (share > 0.5 && strcmp(profile->code->functions.items[i].name, "main") == 0)
            header_add(header, PLAIN,
                       "%.0f%% lies in main itself. If its callees were inlined, --inlines shows "
                       "them, in a program built with -g.",
                       100 * share);
    }
}

static void describe_subject(struct header *header, const struct report *report)
{
    if (report->part != NULL && report->part->owner.process != NONE)
        describe_one_process(header,
                             &report->profile->processes.items[report->part->owner.process]);
    else
        describe_processes(header, report->profile);
}

static void add_notes(struct header *header, const struct profile *profile)
{
    VECTOR_EACH (note, profile->notes)
        header_add(header, PLAIN, "%s", *note);
}

void header_compose(struct header *header, const struct report *report)
{
    *header = (struct header){0};
    describe_subject(header, report);
    describe_amount(header, report);
    describe_shortness(header, report);
    describe_attribution(header, report);
    describe_losses(header, &report->profile->lost);
    const uint32_t of_counts = FORMAT_FLAG_PATCH_REFUSED | FORMAT_FLAG_PATCH_DEBUGGER;
    describe_flags(header,
                   report->profile->flags & ~(report->profile->calls.count > 0 ? 0 : of_counts));
    describe_missing_counts(header, report);
    header_describe_counts(header, report);
    describe_mode(header, report);
    describe_stripped_modules(header, report);
    describe_busy_main(header, report);
    add_notes(header, report->profile);
}

void header_free(struct header *header)
{
    VECTOR_EACH (line, header->lines)
        free(line->text);
    VECTOR_FREE(header->lines);
}

static void write_and_free(struct header *header, const struct report *report, FILE *out)
{
    VECTOR_EACH (line, header->lines) {
        const bool coloured = report->colour && line->caution;
        fputs(coloured ? "\033[33m" : "", out);
        terminal_write_wrapped(out, line->text, report->terminal_width);
        fputs(coloured ? "\033[0m\n" : "\n", out);
    }
    fputc('\n', out);
    header_free(header);
}

void header_write(const struct report *report, FILE *out)
{
    if (report->options->no_header)
        return;
    struct header header;
    header_compose(&header, report);
    write_and_free(&header, report, out);
}

void header_write_for_trace(const struct report *report, FILE *out)
{
    if (report->options->no_header)
        return;
    struct header header = {0};
    describe_subject(&header, report);
    describe_losses(&header, &(struct losses){.calls = report->profile->lost.calls});
    describe_flags(&header, report->profile->flags & (FORMAT_FLAG_INCOMPLETE | PROFILE_FLAG_CUT |
                                                      FORMAT_FLAG_WAS_PAUSED));
    add_notes(&header, report->profile);
    write_and_free(&header, report, out);
}
