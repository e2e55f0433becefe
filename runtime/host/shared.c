/* SPDX-License-Identifier: MIT */
/* The start and end of libarcprof.so. */
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "host/dynamic.h"
#include "host/next.h"
#include "start.h"
#include "state/linkage.h"

#define HIDDEN __attribute__((visibility("hidden")))

extern HIDDEN const char __ehdr_start[], _etext[];

/* What the object in the linker script refers to, so that --as-needed keeps us. */
EXPORT const char arcprof_anchor;

/* Null until we are relocated. It stays null in libc until libc's own constructor, which runs after
 * all relocation and before the constructor of anything that uses libc. */
static char **const *volatile const environment = &__environ;
static bool told_libc_is_up;

bool linkage_libc_is_ready(void)
{
    return told_libc_is_up || (environment != NULL && *environment != NULL);
}

void linkage_libc_is_up(void)
{
    told_libc_is_up = true;
}

bool linkage_has_wrappers(void)
{
    return true;
}

bool linkage_is_own_code(uintptr_t pc)
{
    return pc >= (uintptr_t)__ehdr_start && pc < (uintptr_t)_etext;
}

/* Context: normal. */
static const void *module_of(const void *address)
{
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

void linkage_prepare(void)
{
    next_prepare(module_of(__ehdr_start));
}

enum linkage_rank linkage_rank(void)
{
    /* Nothing but a profiler's runtime defines this one. */
    const void *const first = dlsym(RTLD_DEFAULT, "__monstartup");
    if (first == NULL || linkage_is_own_code((uintptr_t)first))
        return LINKAGE_FIRST;
    const bool in_executable = module_of(first) == module_of((void *)getauxval(AT_ENTRY));
    return in_executable ? LINKAGE_BEHIND_STATIC_LIBRARY : LINKAGE_BEHIND_LIBC;
}

bool linkage_program_bypasses_libc(void)
{
    const struct link_map *const executable = module_of((void *)getauxval(AT_ENTRY));
    if (executable == NULL || executable->l_ld == NULL)
        return false;
    const char *const names = dynamic_table(executable, DT_STRTAB);
    const size_t size = dynamic_value(executable, DT_STRSZ);
    static const char start[] = "__libc_start_main", action[] = "sigaction";
    return memmem(names, size, start, sizeof start) == NULL &&
           memmem(names, size, action, sizeof action) == NULL;
}

/* Context: normal. */
static void on_program_exit(int status, void *unused)
{
    (void)unused;
    finish(status);
}

/* Registered from a library's constructor, so ahead of the handler that runs all destructors. */
void linkage_call_at_exit(void)
{
    on_exit(on_program_exit, NULL);
}

/* Context: normal. */
__attribute__((constructor)) static void on_load(void)
{
    linkage_libc_is_up();
    start_completely();
}
