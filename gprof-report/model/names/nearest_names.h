/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Suggestions for a name that matched nothing. */
#ifndef MODEL_NAMES_NEAREST_NAMES_H
#define MODEL_NAMES_NEAREST_NAMES_H

#include "model/profile.h"

/* Up to three, joined by commas, or NULL if there are none. The caller frees the result. */
char *nearest_functions(const char *wanted, const struct profile *profile);
char *nearest_files(const char *wanted, const struct profile *profile);
char *nearest_modules(const char *wanted, const struct profile *profile);

#endif
