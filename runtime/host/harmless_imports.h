/* SPDX-License-Identifier: MIT */
/* Which of libc's functions a program may import and still have the offbeat timer. */
#ifndef ARCPROF_HOST_HARMLESS_IMPORTS_H
#define ARCPROF_HOST_HARMLESS_IMPORTS_H

#include <link.h>
#include <stdbool.h>

/* True also for a name that is no function of libc's. `own` is the runtime. Context: signal. */
bool import_is_harmless(const char *name, const struct link_map *libc, const struct link_map *own);

/* Whether a library is harmless whatever it holds and imports. Context: signal. */
bool library_is_known_harmless(const char *base_name);

#endif
