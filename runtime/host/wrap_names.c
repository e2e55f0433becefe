/* SPDX-License-Identifier: MIT */
/* Wraps what names a thread: see thread_name.h. prctl can also begin a sandbox.
 * Context: hook, for all. */
#include <linux/prctl.h>
#include <pthread.h>

#include "host/next.h"
#include "sample/sandbox.h"
#include "sample/timer.h"
#include "state/process.h"
#include "state/thread_name.h"

EXPORT int pthread_setname_np(pthread_t id, const char *name)
{
    const int error = NEXT(pthread_setname_np)(id, name);
    /* Our thread-local variables lie equally far from the descriptor in every thread. */
    struct thread_name *const named = (void *)((uintptr_t)&thread_name - pthread_self() + id);
    if (error == 0)
        thread_name_set(named->given, name);
    return error;
}

/* libc declares it with a variable list, which is passed in the same registers. */
int prctl(int option, unsigned long a, unsigned long b, unsigned long c, unsigned long d);

EXPORT int prctl(int option, unsigned long a, unsigned long b, unsigned long c, unsigned long d)
{
    sandbox_note_prctl(option, a, b);
    timer_note_prctl(option);
    const int result = NEXT(prctl)(option, a, b, c, d);
    if (option == PR_SET_NAME && result == 0 && !process_is_borrowed())
        thread_name_set(thread_name.given, (const char *)a);
    return result;
}
