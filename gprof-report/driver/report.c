/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads the inputs once, and takes the profile through each later step. */
#include "driver/report.h"

#include "driver/assembly.h"
#include "driver/load.h"
#include "driver/outputs.h"
#include "driver/sources.h"
#include "filter/filter.h"
#include "filter/selection.h"
#include "model/merge/merge.h"
#include "model/parts.h"
#include "runs/operand.h"
#include "runs/window.h"
#include "support/memory.h"

struct job {
    bool warned_of_requests;
    const struct request *request;
    const struct view *view;   /* of the report; NULL if there is only an archive */
    struct load_options shown; /* what the report and gmon.sum need */
    struct load_options all;   /* the same, with what the archive needs too */
    bool names_inlined;        /* a symspec names an inlined function, as if with --inlines */
    struct profile base;       /* of --diff */
    bool base_loaded;
};

static void add_needs(struct read_options *read, const struct view *view,
                      const struct request *request)
{
    if (view == NULL)
        return;
    if (view->needs != NULL)
        view->needs(&request->views, read);
    const struct selection_needs selection = view_selection_needs(view, &request->views);
    selection_needs(&selection, &request->filter, read);
}

static struct job plan(const struct request *request)
{
    struct job job = {.request = request, .view = request->outputs[OUTPUT_REPORT].view};
    struct read_options read = {.unused_functions = request->views.gprof.unused,
                                .static_calls = request->views.gprof.static_calls};
    enrich_needs(&request->enrich, &read);
    filter_needs(&request->filter, &read);
    compare_needs(&request->compare, &read);
    add_needs(&read, request->outputs[OUTPUT_SUM].view, request);
    add_needs(&read, job.view, request);
    job.shown = (struct load_options){&request->naming, read};
    add_needs(&read, request->outputs[OUTPUT_ARCHIVE].view, request);
    job.all = (struct load_options){&request->naming, read};
    return job;
}

/* Enriches and filters a profile, and adds the source text that is left to show. */
static bool refine(struct profile *profile, const struct job *job, struct enrich_options enrich,
                   const struct read_options *read, struct error *error)
{
    DURING("filtering", "the profile");
    const struct request *request = job->request;
    enrich.inlines |= job->names_inlined;
    if (job->names_inlined)
        profile_add_note(profile, "Inlined functions have rows, since an option names one.");
    enrich_profile(profile, &enrich, read);
    if (!filter_apply(profile, &request->filter, error))
        return false;
    if (read->source_text)
        sources_load(profile, &request->source_directories, request->views.gprof.unused);
    return true;
}

static bool disassemble(struct profile *profile, const struct job *job, struct error *error)
{
    const struct request *request = job->request;
    if (!view_selection_needs(job->view, &request->views).assembly)
        return true;
    bool *named = selection_to_disassemble(profile, &request->filter);
    const bool done = assembly_load(profile, named, request->views.top,
                                    request->naming.demangling != DEMANGLE_NONE, error);
    free(named);
    return done;
}

/* Under --watch, every window is compared with the one base. */
static bool load_base_once(struct job *job, struct error *error)
{
    const struct request *request = job->request;
    if (request->compare.base == NULL || job->base_loaded)
        return true;
    job->base_loaded = true;
    profile_init(&job->base);
    return load_base(&job->base, request->compare.base, &request->input, &job->shown, error) &&
           refine(&job->base, job, request->enrich, &job->shown.read, error);
}

static bool write_shown(const struct report *report, const struct request *request,
                        struct error *error)
{
    for (const struct destination *output = request->outputs;
         output < &request->outputs[OUTPUT_ARCHIVE]; output++)
        if (output->view != NULL && !outputs_write(output, report, &request->filter, error))
            return false;
    return true;
}

/* The gate is applied last, so that a report which trips it is still written. */
static bool write_compared(struct report *report, const struct job *job, struct error *error)
{
    DURING("comparing with", job->request->compare.base);
    struct summary summary;
    summary_compute(&summary, &job->base);
    const struct comparison_side before = {&job->base, &summary};
    const struct comparison_side after = {report->profile, report->summary};
    struct comparison comparison = {0};
    report->comparison = &comparison;
    report->gate = &job->request->compare.gate;
    const bool done = compare_profiles(&comparison, before, after, &job->request->compare, error) &&
                      write_shown(report, job->request, error) &&
                      compare_apply_gate(report->gate, &comparison, after, error);
    report->comparison = NULL;
    comparison_free(&comparison);
    summary_free(&summary);
    return done;
}

static bool show(struct profile *profile, struct job *job, struct error *error)
{
    const struct request *request = job->request;
    if (!refine(profile, job, request->enrich, &job->shown.read, error) ||
        !disassemble(profile, job, error) || !compare_check(profile, &request->compare, error) ||
        !load_base_once(job, error))
        return false;

    DURING("adding up", "the profile");
    struct summary summary;
    struct report report = {.profile = profile,
                            .summary = &summary,
                            .options = &request->views,
                            .filtered = filter_effects(&request->filter)};
    struct parts parts = {0};
    if (request->filter.split != 0) {
        parts_find(&parts, profile, request->filter.split);
        if (job->view->parts == PARTS_AS_ROOTS)
            parts_make_roots(profile, &parts);
        else
            report.parts = &parts;
    }
    summary_compute(&summary, profile);
    if (request->views.watching)
        outputs_clear_screen(&request->outputs[OUTPUT_REPORT]);
    const bool done = job->base_loaded ? write_compared(&report, job, error)
                                       : write_shown(&report, request, error);
    summary_free(&summary);
    parts_free(&parts);
    return done;
}

/* Beside an archive, the report is made from a copy that has only what the report needs. */
static bool show_copy(const struct profile *all, struct job *job, struct error *error)
{
    DURING("copying", "the profile");
    struct profile copy;
    profile_init(&copy);
    profile_merge(&copy, all, &(struct merge_options){.read = job->shown.read});
    const bool done = show(&copy, job, error);
    profile_free(&copy);
    return done;
}

/* --inlines and --estimate are not applied, since each report on the archive may choose them. */
static bool save(struct profile *profile, const struct job *job, struct error *error)
{
    const struct request *request = job->request;
    const struct enrich_options enrich = {.merge_modules = request->enrich.merge_modules};
    if (!refine(profile, job, enrich, &job->all.read, error))
        return false;
    if (request->views.no_source)
        sources_forget(profile);
    const struct report report = {.profile = profile, .options = &request->views};
    return outputs_write(&request->outputs[OUTPUT_ARCHIVE], &report, &request->filter, error);
}

static bool may_name_inlined(const struct request *request)
{
    return !request->enrich.inlines && filter_names_functions(&request->filter);
}

/* A process that still runs may yet load the module, so --watch does not repeat this. */
static void warn_of_idle_requests(const struct profile *profile, struct job *job)
{
    VECTOR_EACH (request, profile->count_requests)
        if (!request->matched && !job->warned_of_requests)
            warning("--count=%s: no process of this profile loaded a module of that name, so it "
                    "counted nothing",
                    request->name);
    job->warned_of_requests = true;
}

static bool write_outputs(struct profile *profile, struct job *job, struct error *error)
{
    warn_of_idle_requests(profile, job);
    if (may_name_inlined(job->request) && job->all.read.inline_rows_last &&
        filter_has_fit(&job->request->filter, profile, FIT_INLINED))
        job->names_inlined = job->shown.read.inline_rows_last = true;
    if (job->request->outputs[OUTPUT_ARCHIVE].view == NULL)
        return show(profile, job, error);
    const bool shown = job->view == NULL || show_copy(profile, job, error);
    if (!shown && error->status != STATUS_GATE_TRIPPED)
        return false;
    return save(profile, job, error) && shown;
}

static bool can_read_twice(const struct request *request)
{
    enum operand_kind kind;
    VECTOR_EACH (path, request->input.operands)
        if (!operand_peek(*path, &kind))
            return false;
    return request->window_seconds <= 0;
}

/* Finding inlined functions costs more than all the rest of a plain report. So they are looked
 * for, by a second reading, only if a symspec has no exact match without them. */
static void look_for_inlined(struct profile *profile, struct job *job)
{
    const struct request *request = job->request;
    if (!may_name_inlined(request) || job->all.read.inline_rows_last ||
        !(filter_has_fit(&request->filter, profile, FIT_NONE) ||
          filter_has_fit(&request->filter, profile, FIT_LOOSE)))
        return;
    struct load_options options = job->all;
    options.read.inline_rows_last = true;
    struct profile detailed;
    profile_init(&detailed);
    struct error ignored; /* the first reading stands */
    if (load_profile(&detailed, &request->input, &options, &ignored) &&
        filter_has_fit(&request->filter, &detailed, FIT_INLINED)) {
        profile_free(profile);
        *profile = detailed;
        job->all = options;
    } else {
        profile_free(&detailed);
    }
}

static bool run_whole(struct job *job, struct error *error)
{
    struct profile profile;
    profile_init(&profile);
    bool done = load_profile(&profile, &job->request->input, &job->all, error);
    if (done) {
        look_for_inlined(&profile, job);
        done = write_outputs(&profile, job, error);
    }
    profile_free(&profile);
    return done;
}

/* Reports on one window, or with --watch on each in turn until every process has ended. */
static bool run_windows(struct job *job, struct error *error)
{
    const struct request *request = job->request;
    struct window window;
    bool done = window_open(&window, &request->input, &job->all, error);
    for (bool more = done; more;
         more = done && request->views.watching && window.now.running.count) {
        struct profile profile;
        profile_init(&profile);
        done = window_advance(&window, request->window_seconds, &profile, error) &&
               write_outputs(&profile, job, error);
        profile_free(&profile);
    }
    window_free(&window);
    return done;
}

bool report_run(const struct request *request, struct error *error)
{
    struct job job = plan(request);
    job.all.read.inline_rows_last |= may_name_inlined(request) && !can_read_twice(request);
    const bool done = (request->window_seconds > 0 ? run_windows : run_whole)(&job, error);
    profile_free(&job.base);
    return done;
}
