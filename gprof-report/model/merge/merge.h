/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Adds one profile to another, by function. */
#ifndef MODEL_MERGE_MERGE_H
#define MODEL_MERGE_MERGE_H

#include "model/naming_options.h"
#include "model/profile.h"

/* Keeps only the detail that `sum` asks for, so that it looks as if read from the recordings.
 * Both must have one clock. `skipped` is parallel to part->processes, or NULL. */
void profile_merge(struct profile *sum, const struct profile *part, const bool *skipped,
                   const struct naming_options *naming);

#endif
