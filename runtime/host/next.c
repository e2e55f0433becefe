/* SPDX-License-Identifier: MIT */
/* The definitions that our wrappers stand in front of. */
#include "host/next.h"

#include <dlfcn.h>
#include <string.h>

#include "base/system.h"
#include "state/linkage.h"

extern struct next __start_arcprof_next[] __attribute__((visibility("hidden")));
extern struct next __stop_arcprof_next[] __attribute__((visibility("hidden")));

/* Another preloaded library's wrapper has no version, and must not be skipped. Context: normal. */
static void *prefer_current_version(const struct next *entry, void *found)
{
    void *const current = dlvsym(RTLD_NEXT, entry->name, entry->version);
    struct dl_find_object library;
    const bool both_in_libc = current != NULL && _dl_find_object(current, &library) == 0 &&
                              found >= library.dlfo_map_start && found < library.dlfo_map_end;
    return both_in_libc ? current : found;
}

void *next_find(struct next *entry)
{
    void *function = dlsym(RTLD_NEXT, entry->name);
    if (function != NULL && entry->version != NULL)
        function = prefer_current_version(entry, function);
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

uintptr_t next_known(const char *name)
{
    for (const struct next *entry = __start_arcprof_next; entry < __stop_arcprof_next; entry++)
        if (strcmp(entry->name, name) == 0)
            return (uintptr_t)LOAD(entry->function);
    return 0;
}
