/* SPDX-License-Identifier: MIT */
/* The general cases of the shadow stack. Context: signal, unless shadow.h says otherwise. */
#include "count/shadow.h"

#include <sys/mman.h>

#include "count/arcs.h"
#include "count/parked.h"
#include "count/state.h"
#include "count/timed/calibration.h"
#include "count/timed/ticks.h"
#include "count/timed/timed.h"
#include "count/timed/timing.h"
#include "modules/modules.h"
#include "record/recording.h"
#include "state/settings.h"
#include "state/started.h"
#include "unwind/unwind.h"

THREAD_LOCAL struct shadow_state shadow_state;

/* gcc runs the exit hooks as an exception passes, and clang does not. This is set once an exception
 * has been seen to skip an exit hook. From then on, any exception may have left an inlined
 * function, which the stack pointer cannot show. */
static bool exceptions_skip_exits;

static bool is_inlined(const struct shadow_frame *frame)
{
    return frame->depth & SHADOW_INLINED;
}

static uintptr_t depth_of(const struct shadow_frame *frame)
{
    return frame->depth & ~(uintptr_t)SHADOW_INLINED;
}

/* The real function's frame, at or below `frame`. */
static struct shadow_frame *real_frame(struct shadow_frame *frame)
{
    while (is_inlined(frame))
        frame--;
    return frame;
}

static void allow_quick_paths(void)
{
    static const enum shadow_exit_path paths[] = {[FORMAT_MODE_COUNT] = EXIT_COUNTED,
                                                  [FORMAT_MODE_TIME] = EXIT_TIMED,
                                                  [FORMAT_MODE_TRACE] = EXIT_TRACED};
    shadow_state.jump = JUMP_NONE;
    shadow_state.limit = shadow_state.shadow->frames + SHADOW_LIMIT - 1;
    shadow_state.exit_path = settings.mode == FORMAT_MODE_COUNT || ticks.from_processor
                                 ? paths[settings.mode]
                                 : EXIT_BY_SYSTEM_CLOCK;
}

void shadow_note_jump(enum shadow_jump jump)
{
    if (!start_is_done() || shadow_state.shadow == NULL || thread_current->guarded)
        return;
    shadow_state.limit = NULL;
    shadow_state.exit_path = EXIT_SLOWLY;
    shadow_state.jump = jump;
    if (settings.mode != FORMAT_MODE_COUNT)
        shadow_state.jump_ticks = ticks_now();
}

static bool create_shadow(void)
{
    struct shadow *const shadow = system_map(sizeof *shadow);
    if (shadow == NULL)
        return false;
    SYSTEM(madvise, shadow, sizeof *shadow, MADV_NOHUGEPAGE);
    count_of(thread_current)->shadow = shadow_state.shadow = shadow;
    shadow_state.top = shadow->frames;
    allow_quick_paths();
    calibration_run();
    return true;
}

void shadow_change_thread(struct shadow **kept)
{
    struct shadow *const shadow = shadow_state.shadow != NULL ? shadow_state.shadow : *kept;
    if (shadow == NULL)
        return;
    if (shadow_state.shadow == NULL) {
        for (struct shadow_frame *frame = shadow->frames + 1;
             frame < shadow->frames + SHADOW_LIMIT && frame->depth != 0; frame++)
            frame->depth = 0;
        shadow_state.top = shadow->frames;
    }
    /* After a fork, these lead into the parent's recording. */
    for (struct shadow_frame *frame = shadow_state.top; frame > shadow->frames; frame--)
        timed_ignore(frame);
    shadow->parked_count = 0;
    *kept = shadow_state.shadow = shadow;
    allow_quick_paths();
}

static bool on_thread_stack(uintptr_t depth)
{
    return -depth >= thread_current->stack_low && -depth < thread_current->stack_high;
}

static void end_top(uint64_t now)
{
    timed_exit(shadow_state.top, now);
    shadow_pop(shadow_state.top);
}

/* Takes off a frame whose exit hook has not run. It was jumped out of, or it is suspended. */
static void leave_top(const struct shadow_call *call)
{
    struct shadow_frame *const top = shadow_state.top;
    if (shadow_state.jump == JUMP_EXCEPTION)
        STORE(exceptions_skip_exits, true);
    const bool jumped = shadow_state.jump != JUMP_NONE;
    if (jumped || (on_thread_stack(depth_of(top)) && on_thread_stack(call->depth))) {
        timing_recover(top);
        timed_exit(top, jumped ? shadow_state.jump_ticks : timed_now());
    }
    parked_add(top);
    timed_ignore(top);
    shadow_pop(top);
}

static void leave_above(const struct shadow_frame *frame, const struct shadow_call *call)
{
    while (shadow_state.top > frame)
        leave_top(call);
}

/* Leaves the frames below the stack pointer. A signal stack counts as below every other. */
static void leave_deeper(const struct shadow_call *call, uintptr_t depth)
{
    stack_t signal_stack = {0};
    SYSTEM(sigaltstack, NULL, &signal_stack);
    const uintptr_t low = (uintptr_t)signal_stack.ss_sp;
    const bool in_handler = -depth - low < signal_stack.ss_size;
    while (shadow_state.top > shadow_state.shadow->frames) {
        const uintptr_t top_depth = depth_of(shadow_state.top);
        const bool of_handler = -top_depth - low < signal_stack.ss_size;
        if (of_handler != in_handler ? !of_handler : top_depth <= depth)
            break;
        leave_top(call);
    }
}

/* A function that calls setjmp is never inlined, so a longjmp lands in a real function, and has
 * left all that are inlined in it. An exception may have been caught in any of them. They are then
 * left too, because the real function is the only caller that is certain. */
static void leave_jumped_inlines(const struct shadow_call *call)
{
    if (shadow_state.jump == JUMP_LONGJMP ||
        (shadow_state.jump == JUMP_EXCEPTION && LOAD(exceptions_skip_exits)))
        leave_above(real_frame(shadow_state.top), call);
}

static struct address_range function_around(uintptr_t return_address)
{
    uintptr_t start = 0, end = 0;
    if (!unwind_function_bounds(return_address - 1, &start, &end))
        return (struct address_range){0};
    return (struct address_range){start, end - start};
}

/* Whether the call enters a function that is inlined in `real`, or in a cold part of it. */
static bool is_inlined_in(const struct shadow_frame *real, const struct shadow_call *call,
                          struct address_range around)
{
    return real->site == call->site && real->entered_at != call->hook_return &&
           real->depth <= call->depth &&
           (address_range_has(around, real->entered_at - 1) || around.start != call->function);
}

/* If the call enters an inlined function, brings the frame that it is inlined in to the top of the
 * shadow stack, and returns true. */
static bool find_inlining_frame(const struct shadow_call *call)
{
    const struct address_range around = function_around(call->hook_return);
    if (!is_inlined_in(real_frame(shadow_state.top), call, around)) {
        const struct shadow_frame *const parked = parked_find_site(call->site, call->depth);
        if (parked == NULL || depth_of(shadow_state.top) >= parked->depth ||
            !is_inlined_in(parked, call, around))
            return false;
        parked_resume(parked);
    }
    /* An inlined copy cannot be entered while it is running. So if it is still on the shadow stack,
     * it was left by a jump. */
    for (const struct shadow_frame *frame = shadow_state.top; is_inlined(frame); frame--)
        if (frame->entered_at == call->hook_return)
            leave_above(frame - 1, call);
    return true;
}

/* Makes the top frame that of the function which holds the call site. False if no frame is: the
 * caller is not instrumented. */
static bool find_calling_frame(const struct shadow_call *call)
{
    leave_deeper(call, call->depth - 1);
    const struct address_range caller = function_around(call->site);
    const struct shadow_frame *const top = shadow_state.top;
    if (address_range_has(caller, top->entered_at - 1) ||
        address_range_has(caller, real_frame(shadow_state.top)->entered_at - 1))
        return true;

    const struct shadow_frame *frame = top;
    while (frame > shadow_state.shadow->frames && !address_range_has(caller, frame->entered_at - 1))
        frame--;
    const bool live = frame > shadow_state.shadow->frames;
    const struct shadow_frame *const parked = parked_find_function(caller, call->depth);
    if (parked != NULL && (!live || parked->depth > frame->depth)) {
        leave_deeper(call, parked->depth - 1);
        parked_resume(parked);
        return true;
    }
    if (live) {
        while (frame < top && is_inlined(frame + 1))
            frame++;
        leave_above(frame, call);
    }
    return live;
}

void shadow_enter(void *pointer)
{
    const struct shadow_call *const call = pointer;
    if (shadow_state.shadow == NULL && !create_shadow()) {
        recording_count_loss(FORMAT_LOST_CALLS, 1);
        return;
    }
    leave_deeper(call, call->depth);
    const bool inlined = find_inlining_frame(call);
    const bool caller_is_on_top = inlined || find_calling_frame(call);
    if (caller_is_on_top)
        leave_jumped_inlines(call);
    const bool by_frame = inlined || (caller_is_on_top && is_inlined(shadow_state.top));

    /* A library function's address may be the executable's PLT stub; the report needs both. */
    modules_identify(call->hook_return);
    const uint32_t timed = settings.mode != FORMAT_MODE_COUNT ? SHADOW_TIMED : 0;
    const struct arc_query query = {.key = shadow_key(call, shadow_state.top),
                                    .caller = by_frame ? shadow_state.top->function : call->site,
                                    .callee = call->function,
                                    .kind = by_frame ? FORMAT_ARC_INLINED : FORMAT_ARC_ENTER,
                                    .mark = (inlined ? SHADOW_INLINED : 0) | timed};
    uint64_t *const counter = arcs_count(&query);
    if (shadow_state.top + 1 < shadow_state.shadow->frames + SHADOW_LIMIT)
        timed_enter(shadow_push(call, inlined), counter);
    allow_quick_paths();
}

/* The frame among those of the top real function that the call exits, or NULL. */
static const struct shadow_frame *find_exiting_frame(const struct shadow_call *call)
{
    for (const struct shadow_frame *frame = shadow_state.top;; frame--) {
        if (frame->function == call->function && frame->site == call->site)
            return frame;
        if (!is_inlined(frame))
            return NULL;
    }
}

/* gcc may jump to the exit hook once the function's frame is gone. The function is then the
 * outermost of those below the stack pointer. */
static uintptr_t exiting_depth(const struct shadow_call *call)
{
    uintptr_t depth = call->depth;
    if (call->hook_return == call->site)
        for (const struct shadow_frame *frame = shadow_state.top; depth_of(frame) > call->depth;
             frame--)
            if (frame->site == call->site && frame->function == call->function)
                depth = depth_of(frame);
    return depth;
}

void shadow_exit(void *pointer)
{
    const struct shadow_call *const call = pointer;
    const uint64_t now = timed_now();
    leave_deeper(call, exiting_depth(call));
    const struct shadow_frame *frame = find_exiting_frame(call);
    if (frame == NULL) {
        const struct shadow_frame *const parked =
            call->hook_return == call->site ? parked_find_site_below(call->site, call->depth)
                                            : parked_find_site(call->site, call->depth);
        if (parked != NULL && parked->depth > depth_of(shadow_state.top)) {
            parked_resume(parked);
            frame = find_exiting_frame(call);
        }
    }
    if (frame != NULL) {
        leave_above(frame, call);
        end_top(now);
    }
    allow_quick_paths();
}

void shadow_finish(void)
{
    if (shadow_state.shadow == NULL || settings.mode == FORMAT_MODE_COUNT)
        return;
    /* A jump out of a hook may have left timed_now's clock standing. */
    const uint64_t now = ticks_now();
    for (struct shadow_frame *frame = shadow_state.top; frame > shadow_state.shadow->frames;
         frame--)
        timed_exit(frame, now);
}
