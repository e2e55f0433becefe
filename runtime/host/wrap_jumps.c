/* SPDX-License-Identifier: MIT */
/* Tells the shadow stack when functions may be left without their exit hooks, and at what time.
 * Ends a wait that a handler jumps out of. Lets a jump that loads a signal mask end a block of
 * the sample signal. Context: hook, for all. */
#include <dlfcn.h>
#include <setjmp.h>
#include <ucontext.h>

#include "count/shadow.h"
#include "host/next.h"
#include "host/relay.h"
#include "host/waits.h"
#include "patch/patch.h"
#include "sample/sample_signal.h"
#include "state/thread.h"

__attribute__((noreturn)) void __longjmp_chk(jmp_buf place, int value);

#define JUMP(name)                                                                                 \
    EXPORT void name(jmp_buf place, int value)                                                     \
    {                                                                                              \
        shadow_note_jump(JUMP_LONGJMP);                                                            \
        wait_abandon(place->__mask_was_saved);                                                     \
        relay_note_mask(place->__mask_was_saved ? &place->__saved_mask : NULL);                    \
        if (place->__mask_was_saved)                                                               \
            sample_signal_before_switch();                                                         \
        NEXT(name)(place, value);                                                                  \
        __builtin_unreachable();                                                                   \
    }

JUMP(longjmp)
JUMP(_longjmp)
JUMP(siglongjmp)
JUMP(__longjmp_chk)

EXPORT int setcontext(const ucontext_t *next)
{
    wait_abandon(true);
    relay_note_mask(&next->uc_sigmask);
    sample_signal_before_switch();
    return NEXT(setcontext)(next);
}

EXPORT int swapcontext(ucontext_t *saved, const ucontext_t *next)
{
    wait_abandon(true);
    relay_note_mask(&next->uc_sigmask);
    if (!sample_signal_before_switch())
        return NEXT(swapcontext)(saved, next);
    const int result = NEXT(swapcontext)(saved, next);
    sample_signal_after_switch();
    return result;
}

/* libgcc asks this for each frame that an exception passes. Its own entry points cannot be wrapped:
 * it may be linked statically, or loaded where RTLD_NEXT does not see it. It also learns here how
 * to unwind a stub, which the runtime's own calls must not take for a module. */
EXPORT int _dl_find_object(void *address, struct dl_find_object *found)
{
    shadow_note_jump(JUMP_EXCEPTION);
    struct patch_frame frame;
    if (thread_current->guarded || !patch_describe_frame((uintptr_t)address, &frame))
        return NEXT(_dl_find_object)(address, found);
    const int result = NEXT(_dl_find_object)((void *)patch_redirect((uintptr_t)address), found);
    found->dlfo_map_start = (void *)frame.start;
    found->dlfo_map_end = (void *)frame.end;
    found->dlfo_eh_frame = frame.table;
    return result;
}
