/* SPDX-License-Identifier: MIT */
/* The definitions that our wrappers stand in front of. */
#include "host/next.h"

#include <dlfcn.h>
#include <string.h>

#include "base/system.h"
#include "host/dynamic.h"
#include "state/linkage.h"

extern struct next __start_arcprof_next[] __attribute__((visibility("hidden")));
extern struct next __stop_arcprof_next[] __attribute__((visibility("hidden")));

/* Our module and libc's, if libc comes later and all from here to there can be searched. */
static const struct link_map *own, *libc;

/* Does what dlsym would, with no lock. NULL leaves it to dlsym. Context: signal. */
static void *search_up_to_libc(const char *name)
{
    const struct link_map *const last = LOAD(libc);
    for (const struct link_map *module = own; last != NULL && module != last;) {
        module = module->l_next;
        const Elf64_Sym *const symbol = dynamic_default_symbol(module, name);
        if (symbol != NULL)
            return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC
                       ? (void *)(module->l_addr + symbol->st_value)
                       : NULL;
    }
    return NULL;
}

/* Another preloaded library's wrapper has no version, and must not be skipped. Context: normal. */
static void *prefer_current_version(const struct next *entry, void *found)
{
    void *const current = dlvsym(RTLD_NEXT, entry->name, entry->version);
    struct dl_find_object library;
    const bool both_in_libc = current != NULL && _dl_find_object(current, &library) == 0 &&
                              found >= library.dlfo_map_start && found < library.dlfo_map_end;
    return both_in_libc ? current : found;
}

/* Context: normal. */
static void *ask_loader(const struct next *entry)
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
    return function;
}

void *next_find(struct next *entry)
{
    void *const function = search_up_to_libc(entry->name) ?: ask_loader(entry);
    STORE(entry->function, function);
    return function;
}

void next_prepare(const struct link_map *own_module)
{
    own = own_module;
    for (const struct link_map *module = own != NULL ? own->l_next : NULL;
         module != NULL && dynamic_value(module, DT_GNU_HASH) != 0; module = module->l_next) {
        if (dynamic_definition(module, "gnu_get_libc_version") != 0) {
            STORE(libc, module);
            return;
        }
    }
    for (struct next *entry = __start_arcprof_next; entry < __stop_arcprof_next; entry++)
        if (entry->function == NULL && next_find(entry) == NULL)
            dlerror(); /* or the program would find our failure there */
}

uintptr_t next_known(const char *name)
{
    for (const struct next *entry = __start_arcprof_next; entry < __stop_arcprof_next; entry++)
        if (strcmp(entry->name, name) == 0)
            return (uintptr_t)(LOAD(entry->function) ?: search_up_to_libc(name));
    return 0;
}
