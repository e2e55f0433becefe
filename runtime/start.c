/* SPDX-License-Identifier: MIT */
/* Starts and finishes the runtime. */
#include "start.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>

#include "arch.h"
#include "base/warning.h"
#include "count/counters.h"
#include "count/shadow.h"
#include "count/timed/ticks.h"
#include "count/timed/timed.h"
#include "gmon/gmon.h"
#include "hooks.h"
#include "modules/choice.h"
#include "modules/modules.h"
#include "patch/bindings.h"
#include "patch/chosen.h"
#include "patch/modules.h"
#include "record/image.h"
#include "record/ledger.h"
#include "record/run.h"
#include "record/state.h"
#include "sample/sample_signal.h"
#include "sample/state.h"
#include "state/linkage.h"
#include "state/settings.h"
#include "thread_life.h"

enum stage { NOT_STARTED, STARTING, COUNTING, COMPLETE, DISABLED };

intptr_t hook_tls_offset;

static uint32_t stage;
static uint64_t early_calls;
static bool linked_for_gmon;

/* Long work at the start is left out of the profile. No timer runs yet that could account for it,
 * and a copy would make the first run of each build look slower than the later ones.
 * Context: signal. */
static void leave_out_if_long(uint64_t since_ns)
{
    const uint64_t long_ns = NS_PER_SECOND / 1000;
    const uint64_t spent_ns = system_clock_ns(CLOCK_THREAD_CPUTIME_ID) - since_ns;
    if (spent_ns > long_ns)
        phases_leave_out(spent_ns);
}

/* Context: signal. */
static void keep_executable(void)
{
    const uint64_t before_ns = system_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    modules_start_keeping();
    leave_out_if_long(before_ns);
}

/* Context: signal. */
static void prepare_count(void)
{
    choice_prepare();
    if (linkage_why_loads_are_missed() != FORMAT_REASON_NONE)
        modules_announce_initial(chosen_follow_module);
    modules_subscribe(chosen_follow_module);
}

/* Context: signal. */
static void begin_recording(void *unused)
{
    (void)unused;
    const int saved_errno = errno;
    warning_prepare();
    settings_read();
    if (system_is_valgrind())
        settings.patch = false;
    thread_name_prepare();
    timer_prepare();
    timed_prepare();
    recording_describe_clocks(timer_clock(), timer_period(), ticks.per_second);
    phases_prepare(counters_leave_all);
    modules_subscribe(counters_follow_module);
    run_join(process->id);
    image_describe(modules_prepare());
    if (settings.paused)
        phases_start_paused();
    if (!linkage_has_wrappers())
        recording_set_flag(FORMAT_FLAG_NO_WRAPPERS);
    recording_header();
    keep_executable();
    if (settings.count != NULL)
        prepare_count();
    recording_count_loss(FORMAT_LOST_CALLS, EXCHANGE(early_calls, 0));
    errno = saved_errno;
}

bool start_now(void)
{
    if (start_is_done())
        return true;
    if (LOAD(stage) != NOT_STARTED || !linkage_libc_is_ready() ||
        !REPLACE(stage, NOT_STARTED, STARTING))
        return false;
    /* A set-uid program would write files where its caller chose. */
    if (getauxval(AT_SECURE) != 0 || !process_create(storage_cover_parent)) {
        STORE(stage, DISABLED);
        return false;
    }
    system_page_size = getauxval(AT_PAGESZ);
    arch_prepare();
    hooks_prepare();
    threads_prepare(&thread_life);
    const bool began = guarded_call(begin_recording, NULL);
    if (began)
        STORE(hook_tls_offset, (char *)&thread_current - (char *)__builtin_thread_pointer());
    else
        STORE(process, NULL);
    STORE(stage, began ? COUNTING : DISABLED);
    return began;
}

bool start_from_hook(void)
{
    if (start_now())
        return true;
    if (LOAD(stage) != DISABLED)
        FETCH_ADD(early_calls, 1);
    return false;
}

/* Context: signal. */
static void patch_loaded(void *loader)
{
    chosen_follow_loader(loader);
}

/* Context: signal. */
static void patch_initial(void *loader)
{
    const uint64_t before_ns = system_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    chosen_follow_loader(loader);
    leave_out_if_long(before_ns);
}

bool start_before_constructors(const struct r_debug *loader)
{
    return start_now() && settings.count != NULL && guarded_call(patch_initial, (void *)loader);
}

void start_loaded(const struct r_debug *loader)
{
    if (!guarded_call(patch_loaded, (void *)loader))
        chosen_miss_report();
}

/* Context: signal. */
static void claim_gmon(bool may_add_variable)
{
    run_claim_family(process->id, process->pid);
    run_export(may_add_variable);
    struct format_header *const header = recording_header();
    if (header != NULL)
        header->family_id = run.family_id;
}

/* Context: signal. */
static void claim_gmon_at_start(void *unused)
{
    (void)unused;
    claim_gmon(true);
}

/* Context: signal. */
static void begin_sampling(void *unused)
{
    (void)unused;
    run_export(true);
    sample_signal_start_timer();
}

/* Context: signal. */
static void begin_bypassed(void *unused)
{
    (void)unused;
    run_export(true);
    recording_set_flag(FORMAT_FLAG_HOOKS_BYPASSED);
    warning("%s is not linked with -larcprof ahead of libc, so nothing is recorded; "
            "run it as `arcprof %s`",
            image.short_name, image.short_name);
}

void start_completely(void)
{
    if (LOAD(stage) >= COMPLETE)
        return;
    linkage_prepare();
    const enum linkage_rank rank = linkage_rank();
    if (rank == LINKAGE_BEHIND_STATIC_LIBRARY && REPLACE(stage, NOT_STARTED, DISABLED))
        return;
    if (!linkage_libc_is_ready() || !start_now() || !REPLACE(stage, COUNTING, COMPLETE))
        return;
    const int saved_errno = errno;
    const bool bypassed = rank == LINKAGE_BEHIND_LIBC;
    if (!bypassed) {
        unwind_prepare();
        threads_watch_ends();
        if (system_is_valgrind())
            sample_signal_stand_aside(FORMAT_FLAG_VALGRIND);
        else if (linkage_program_bypasses_libc())
            sample_signal_stand_aside(FORMAT_FLAG_SIGNAL_TAKEN);
        sample_signal_install();
        pthread_atfork(warning_before_fork, NULL, start_child);
    }
    linkage_call_at_exit();
    guarded_call(bypassed ? begin_bypassed : begin_sampling, NULL);
    errno = saved_errno;
}

void start_for_gmon(void)
{
    linkage_libc_is_up();
    start_completely();
    if (start_is_done() && !EXCHANGE(linked_for_gmon, true))
        guarded_call(claim_gmon_at_start, NULL);
}

void start_child(void)
{
    if (!start_is_done())
        return;
    /* Still set only if the kernel did not wipe it; a signal handler may have begun it anew. */
    if (process_is_borrowed()) {
        const signal_bits mask = system_block_signals();
        process_wipe();
        thread_wipe();
        system_change_mask(SIG_SETMASK, mask);
    }
    guarded_call(NULL, NULL);
}

/* Context: signal. */
static void write_gmon(void *unused)
{
    (void)unused;
    /* A child that did nothing leaves nothing. */
    if (record_process()->recording.header == NULL || (!linked_for_gmon && !gmon_has_calls()))
        return;
    /* A command in a script must not leave files where it runs, unless it was built to. */
    if (patch_module_executable_is_plain() && (run.inherited || process->forked))
        return;
    if (run.family_id == 0)
        claim_gmon(false);
    gmon_write();
}

void finish_gmon(void)
{
    if (start_is_done() && !process_is_borrowed())
        guarded_call(write_gmon, NULL);
}

/* A pending signal of a perf event would outlive exec, and end the new image. Context: signal. */
static void adjust_timer(enum format_state state)
{
    if (!sample_signal_is_installed())
        return;
    sample_signal_check_handler();
    if (state == FORMAT_STATE_EXEC) {
        timer_stop(&sample_of(thread_current)->timer);
        sample_signal_discard_ours();
    } else if (state == FORMAT_STATE_OPEN && !sample_signal_view.holding) {
        sample_signal_start_timer();
    }
}

/* Whether this process has seen every module that it loaded, and speaks for the whole run, as long
 * as it had no children. Context: signal. */
static bool knows_what_count_missed(void)
{
    return settings.count != NULL && !process->finished && !run.inherited && !process->forked &&
           run.rank == FORMAT_NO_RANK && linkage_why_loads_are_missed() == FORMAT_REASON_NONE;
}

struct ending {
    enum format_state state;
    int status;
};

/* Context: signal. */
static void mark(void *pointer)
{
    const struct ending *const ending = pointer;
    ledger_refresh_name(thread_current);
    /* A trace is to show which calls were open. */
    if (ending->state == FORMAT_STATE_EXIT && settings.mode == FORMAT_MODE_TIME)
        shadow_finish();
    idle_settle();
    bindings_settle();
    if (ending->state == FORMAT_STATE_EXIT && knows_what_count_missed())
        choice_warn_of_unmatched();
    STORE(process->finished, ending->state == FORMAT_STATE_EXIT);
    adjust_timer(ending->state);
    recording_mark(ending->state, ending->status);
}

void finish_mark(enum format_state state, int status)
{
    if (start_is_done() && !process_is_borrowed() && LOAD(process->pid) != 0)
        guarded_call(mark, &(struct ending){state, status});
}

void finish(int status)
{
    if (!start_is_done() || LOAD(process->finished))
        return;
    finish_gmon();
    finish_mark(FORMAT_STATE_EXIT, status);
}
