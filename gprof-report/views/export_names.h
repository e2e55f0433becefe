/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Names for other tools, which tell functions apart by name alone. */
#ifndef VIEWS_EXPORT_NAMES_H
#define VIEWS_EXPORT_NAMES_H

#include "model/names/display_names.h"

/* Plain names, but for namesakes, which get their file or module. Each is valid UTF-8 with no
 * control character. Freed by display_names_free. */
void export_names_create(struct display_names *names, const struct profile *profile);

#endif
