/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The way to name modules on the command line. */
#ifndef MODEL_NAMES_MODULE_MATCH_H
#define MODEL_NAMES_MODULE_MATCH_H

#include "model/profile.h"

/* `word` is a path, a base name, a glob for either, or a library's name without its version or its
 * ".so": libc stands for libc.so.6. Sets selected[i] for each module i that it matches, and returns
 * whether any did. */
bool module_match(const char *word, const struct profile *profile, bool *selected);

#endif
