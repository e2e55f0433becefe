/* SPDX-License-Identifier: MIT */
/* The shadow stack of -finstrument-functions. The compiler gives the hooks only the call site of
 * the enclosing real (not inlined) function. That does not tell who called an inlined function, nor
 * whether a call was made from inside one. The shadow stack tells both. */
#ifndef ARCPROF_COUNT_SHADOW_H
#define ARCPROF_COUNT_SHADOW_H

#include "base/table.h"
#include "count/shadow_layout.h"
#include "format.h"

enum { SHADOW_LIMIT = 1 << 17, PARKED_LIMIT = 1 << 11 };

struct shadow_frame {
    uintptr_t function;
    uintptr_t site;
    uintptr_t entered_at; /* the entry hook's return address */
    /* The real function's stack pointer, negated, plus SHADOW_INLINED. It is 0 in an unused frame,
     * so a handler that interrupts a push takes the half-made frame for an outer one. */
    uintptr_t depth;

    /* For time and trace modes. */
    const struct format_arc *arc; /* NULL if this call is not recorded */
    struct timing *timing;
    uint64_t start_ticks, callee_ticks;
};

struct shadow {
    uint32_t parked_count;
    /* A ring of frames that were not exited: they may belong to a coroutine that will resume. */
    struct shadow_frame parked[PARKED_LIMIT];
    struct shadow_frame frames[SHADOW_LIMIT]; /* the first is a sentinel */
};

enum shadow_jump { JUMP_NONE, JUMP_EXCEPTION, JUMP_LONGJMP };

/* Which quick path of the exit hook applies, if any. */
enum shadow_exit_path { EXIT_SLOWLY, EXIT_COUNTED, EXIT_TIMED, EXIT_TRACED, EXIT_BY_SYSTEM_CLOCK };

/* In TLS rather than struct thread: a forked child goes on with its parent's calls. */
struct shadow_state {
    struct shadow_frame *top;
    struct shadow_frame *limit; /* the entry hook's quick path applies while top is below this */
    enum shadow_exit_path exit_path;
    struct shadow *shadow;
    enum shadow_jump jump; /* since the last hook */
    uint64_t jump_ticks;
    uint64_t stopped_ticks; /* when the general case that is running began, or 0 */
    uint64_t own_ticks;     /* spent in the hooks, and taken off the clock of time mode */
    uint64_t program_ticks; /* that clock's last reading */
};

extern THREAD_LOCAL struct shadow_state shadow_state;

_Static_assert(offsetof(struct shadow_state, top) == SHADOW_TOP &&
                   offsetof(struct shadow_state, limit) == SHADOW_TOP_LIMIT &&
                   offsetof(struct shadow_frame, function) == SHADOW_FUNCTION &&
                   offsetof(struct shadow_frame, site) == SHADOW_SITE &&
                   offsetof(struct shadow_frame, entered_at) == SHADOW_ENTERED_AT &&
                   offsetof(struct shadow_frame, depth) == SHADOW_DEPTH &&
                   sizeof(struct shadow_frame) == SHADOW_FRAME_SIZE,
               "the entry hook reads them by these numbers");

/* One call of either hook. */
struct shadow_call {
    uintptr_t function, site;
    uintptr_t hook_return;
    uintptr_t depth;
};

/* Context: hook. */
static inline struct table_key shadow_key(const struct shadow_call *call,
                                          const struct shadow_frame *top)
{
    return (struct table_key){call->hook_return, call->site, top->entered_at};
}

/* A cached value without its marks. Context: hook. */
static inline void *shadow_cached_address(uintptr_t value)
{
    return (void *)(value & ~(uintptr_t)SHADOW_MARKS);
}

/* Context: hook. */
static inline struct shadow_frame *shadow_push(const struct shadow_call *call, bool inlined)
{
    struct shadow_frame *const frame = shadow_state.top + 1;
    const uintptr_t depth = inlined ? frame[-1].depth | SHADOW_INLINED : call->depth;
    shadow_state.top = frame;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    frame->function = call->function;
    frame->site = call->site;
    frame->entered_at = call->hook_return;
    frame->depth = depth;
    return frame;
}

/* Context: hook. */
static inline void shadow_pop(struct shadow_frame *top)
{
    top->depth = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    shadow_state.top = top - 1;
}

/* The general cases, which first set the stack right after a jump or a switch of context. Each
 * takes a struct shadow_call. Context: signal. */
void shadow_enter(void *call);
void shadow_exit(void *call);

/* Ends the calls that are still open, as the thread or the process ends. Context: signal. */
void shadow_finish(void);

/* Notes a jump that may leave functions without running their exit hooks. Context: hook. */
void shadow_note_jump(enum shadow_jump jump);

/* Hands a finished thread's shadow stack, emptied, to the current one; a forked child keeps the
 * one that it has. Context: signal. */
void shadow_change_thread(struct shadow **kept);

#endif
