/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reports on the parts of a profile, one after another. */
#ifndef VIEWS_PARTS_H
#define VIEWS_PARTS_H

#include "model/parts.h"
#include "views/view.h"

/* Finds the parts that the settings ask for, which must be freed. Returns whether the report needs
 * them: it does not if there are none to ask for, or if they became roots in the profile. */
bool report_split(struct parts *parts, struct profile *profile, const struct settings *settings);

/* Calls `visit` with a report on each part, or once with the whole if it has no parts. Stops, and
 * returns false, as soon as `visit` does. */
bool report_each_part(const struct report *whole,
                      bool (*visit)(const struct report *report, void *context), void *context);

/* Writes the settings' view: for each part under a heading, if that is the view's way. */
bool report_write(const struct report *report, FILE *out, struct error *error);

#endif
