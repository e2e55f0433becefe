/* SPDX-License-Identifier: MIT */
/* The -finstrument-functions hooks. Their call site is that of the enclosing real function, so the
 * caller of an inlined function, and the caller in one, come from a shadow stack. */
#include "count/shadow.h"

#include <sys/mman.h>

#include "count/arcs.h"
#include "count/ledger.h"
#include "process.h"
#include "start.h"

enum { SHADOW_LIMIT = 1 << 20, MARK_INLINED = 1 };

struct shadow_frame {
    uintptr_t function;
    uintptr_t site;
    uintptr_t entered_at; /* the entry hook's return address */
    uintptr_t sp;
    bool inlined;
};

/* frames[0] is a sentinel, above every stack. */
struct shadow {
    struct shadow_frame *top;
    struct shadow_frame frames[SHADOW_LIMIT];
};

static THREAD_LOCAL struct shadow *shadow;

void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site);

void shadow_change_thread(struct thread *thread)
{
    if (shadow == NULL && (shadow = thread->shadow) != NULL)
        shadow->top = shadow->frames;
    thread->shadow = shadow;
}

/* Context: signal. */
static void create_shadow(void *unused)
{
    (void)unused;
    if (shadow != NULL)
        return;
    struct shadow *const created = system_map(sizeof *created);
    if (created == NULL)
        return;
    SYSTEM(madvise, created, sizeof *created, MADV_NOHUGEPAGE);
    created->frames[0].sp = UINTPTR_MAX;
    created->top = created->frames;
    thread_current->shadow = shadow = created;
}

struct entry {
    const struct shadow_frame *top;
    struct shadow_frame *frame;
};

/* Context: signal. */
static void count_new_arc(void *pointer)
{
    const struct entry *const entry = pointer;
    const struct shadow_frame *const top = entry->top;
    struct shadow_frame *const frame = entry->frame;
    struct arc_query query = {.key = {frame->entered_at, frame->site, top->entered_at},
                              .caller = frame->site,
                              .callee = frame->function,
                              .kind = FORMAT_ARC_ENTER};
    frame->inlined = frame->site == top->site && frame->entered_at != top->entered_at;
    if (frame->inlined || top->inlined) {
        query.caller = top->function;
        query.kind = FORMAT_ARC_INLINED;
        query.mark = frame->inlined ? MARK_INLINED : 0;
    }
    /* A library function's address may be the executable's PLT stub; the report needs both. */
    modules_identify(frame->entered_at);
    arcs_count(&query);
}

/* Context: hook. */
EXPORT void __cyg_profile_func_enter(void *function, void *site)
{
    if (!start_from_hook())
        return;
    if (shadow == NULL && (!guarded_call(create_shadow, NULL) || shadow == NULL)) {
        recording_count_loss(FORMAT_LOST_CALLS, 1);
        return;
    }
    struct shadow_frame frame = {(uintptr_t)function, (uintptr_t)site,
                                 (uintptr_t)__builtin_return_address(0),
                                 (uintptr_t)__builtin_dwarf_cfa(), false};
    struct shadow_frame *top = shadow->top;
    while (top->sp < frame.sp)
        top--;
    const struct table *const cache = thread_current->cache;
    const struct table_key key = {frame.entered_at, frame.site, top->entered_at};
    const uintptr_t found = cache != NULL ? table_find(cache, &key) : 0;
    if (found != 0) {
        frame.inlined = found & MARK_INLINED;
        FETCH_ADD(*(uint64_t *)(found & ~(uintptr_t)MARK_INLINED), 1);
    } else if (!guarded_call(count_new_arc, &(struct entry){top, &frame})) {
        recording_count_loss(FORMAT_LOST_CALLS, 1);
    }
    if (top + 1 < shadow->frames + SHADOW_LIMIT)
        *++top = frame;
    shadow->top = top;
}

/* Context: hook. */
EXPORT void __cyg_profile_func_exit(void *function, void *site)
{
    (void)site;
    if (start_is_done() && shadow != NULL && shadow->top->function == (uintptr_t)function)
        shadow->top--;
}
