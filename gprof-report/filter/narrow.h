/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options of gprof and sprof that change the profile itself, and so every view of it. */
#ifndef FILTER_NARROW_H
#define FILTER_NARROW_H

#include "cli/options_gprof.h"

/* Deletes arcs for -k, -q and -Q, and keeps what --module asks for. */
bool narrow_profile(struct profile *profile, const struct gprof_options *options,
                    struct error *error);

/* The one module that an address-based output is about: --module's, or the executable.
 * NONE, with an error, if that is not one module of one build. */
uint32_t narrow_subject(const struct profile *profile, const struct gprof_options *options,
                        struct error *error);

#endif
