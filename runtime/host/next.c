/* SPDX-License-Identifier: MIT */
/* The definitions that our wrappers stand in front of. Context: normal, for all. */
#include "host/next.h"

#include <dlfcn.h>

#include "base/system.h"
#include "host/linkage.h"

extern struct next __start_arcprof_next[] __attribute__((visibility("hidden")));
extern struct next __stop_arcprof_next[] __attribute__((visibility("hidden")));

void *next_find(struct next *entry)
{
    void *function = dlsym(RTLD_NEXT, entry->name);
    /* Where libc comes before us, only our own start-up files call a wrapper. */
    if (function == NULL) {
        function = dlsym(RTLD_DEFAULT, entry->name);
        if (linkage_is_own_code((uintptr_t)function))
            function = NULL;
    }
    STORE(entry->function, function);
    return function;
}

void next_find_all(void)
{
    for (struct next *entry = __start_arcprof_next; entry < __stop_arcprof_next; entry++)
        if (entry->function == NULL && next_find(entry) == NULL)
            dlerror(); /* or the program would find our failure there */
}
