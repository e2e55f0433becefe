/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Gives the symspecs of GNU gprof's options their meaning. */
#ifndef FILTER_SELECTION_H
#define FILTER_SELECTION_H

#include "cli/options_gprof.h"
#include "model/choice.h"
#include "model/summary.h"

uint32_t selection_detail(const struct gprof_options *options); /* enum detail, for any view */

/* Warns about each symspec that matches nothing; as in GNU gprof, it then has no effect. */
void selection_choose(struct choice *choice, const struct gprof_options *options,
                      enum subject subject, const struct profile *profile);
void selection_free(struct choice *choice);

/* For -n and -N: summarizes the time spent under the chosen functions. `copy` is a shallow copy of
 * a profile, and gets nodes and samples of its own, which selection_release frees. */
void selection_summarize(struct summary *summary, struct profile *copy,
                         const struct choice *choice);
void selection_release(struct profile *copy);

#endif
