/* SPDX-License-Identifier: MIT */
/* Says which function a call that reached one of our wrappers was meant for. */
#include <dlfcn.h>

#include "host/dynamic.h"
#include "host/next.h"
#include "host/openmp_binding.h"
#include "state/linkage.h"

/* Context: signal. */
static uintptr_t definition_in_libc(const char *name)
{
    struct dl_find_object libc;
    const bool found = _dl_find_object((void *)next_known("dlclose"), &libc) == 0;
    return found ? dynamic_definition(libc.dlfo_link_map, name) : 0;
}

/* Some wrappers, such as execl's, do their work through another function and have no NEXT. */
uintptr_t linkage_wrapped_function(const char *name, uintptr_t user)
{
    return next_known(name) ?: openmp_known_function(name, user) ?: definition_in_libc(name);
}
