/* SPDX-License-Identifier: MIT */
/* Learns when a library goes. dlopen is not wrapped: it would take $ORIGIN and RUNPATH from us.
 * Context: normal, for all. */
#include <dlfcn.h>

#include "host/next.h"
#include "host/openmp_binding.h"
#include "modules/modules.h"
#include "patch/bindings.h"
#include "state/process.h"
#include "state/thread.h"

void __cxa_finalize(void *module_handle);

/* Our own handle. We are never unloaded. */
extern char __dso_handle __attribute__((visibility("hidden")));

/* Context: signal. */
static void note_closing(void *module_handle)
{
    bindings_settle();
    modules_closing((uintptr_t)module_handle);
}

/* Context: signal. */
static void settle_bindings(void *unused)
{
    (void)unused;
    bindings_settle();
}

/* Context: signal. */
static void note_closed(void *unused)
{
    (void)unused;
    modules_closed();
}

/* Each library's start-up files call this as it is unloaded, also where libc does that itself. */
EXPORT void __cxa_finalize(void *module_handle)
{
    NEXT(__cxa_finalize)(module_handle);
    openmp_forget_bindings();
    if (module_handle != NULL && module_handle != &__dso_handle && !process_is_borrowed())
        guarded_call(note_closing, module_handle);
}

EXPORT int dlclose(void *handle)
{
    guarded_call(settle_bindings, NULL);
    const int result = NEXT(dlclose)(handle);
    openmp_forget_bindings();
    guarded_call(note_closed, NULL);
    return result;
}
