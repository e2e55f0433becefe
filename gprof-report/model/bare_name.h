/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A C++ function's name as a programmer would type it. */
#ifndef MODEL_BARE_NAME_H
#define MODEL_BARE_NAME_H

#include <stdbool.h>

/* Without its return type, ABI tags and parameters. The caller frees the result. */
char *bare_name(const char *name, bool keep_templates);

#endif
