/* SPDX-License-Identifier: MIT */
/* Tells the shadow stack when functions may be left without their exit hooks, and at what time.
 * Context: hook, for all. */
#include <dlfcn.h>
#include <setjmp.h>

#include "count/shadow.h"
#include "host/next.h"

__attribute__((noreturn)) void __longjmp_chk(jmp_buf place, int value);

#define JUMP(name)                                                                                 \
    EXPORT void name(jmp_buf place, int value)                                                     \
    {                                                                                              \
        shadow_note_jump(JUMP_LONGJMP);                                                            \
        NEXT(name)(place, value);                                                                  \
        __builtin_unreachable();                                                                   \
    }

JUMP(longjmp)
JUMP(_longjmp)
JUMP(siglongjmp)
JUMP(__longjmp_chk)

/* libgcc asks this for each frame that an exception passes. Its own entry points cannot be wrapped:
 * it may be linked statically, or loaded where RTLD_NEXT does not see it. */
EXPORT int _dl_find_object(void *address, struct dl_find_object *found)
{
    shadow_note_jump(JUMP_EXCEPTION);
    return NEXT(_dl_find_object)(address, found);
}
