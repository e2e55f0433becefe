/* SPDX-License-Identifier: MIT */
/* The shell's patterns, byte by byte. libc's fnmatch may call malloc. Context: hook, for all. */
#ifndef ARCPROF_BASE_GLOB_H
#define ARCPROF_BASE_GLOB_H

#include <stdbool.h>

/* Knows *, ? and sets such as [a-z] or [!0-9]. */
bool glob_matches(const char *pattern, const char *text);

#endif
