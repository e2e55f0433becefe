/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What every view receives, and the table of views. */
#ifndef VIEWS_VIEW_H
#define VIEWS_VIEW_H

#include <stdio.h>

#include "model/profile.h"
#include "model/summary.h"

struct settings;   /* cli/settings.h */
struct comparison; /* model/comparison.h */

struct report {
    const struct profile *profile;
    const struct summary *summary;
    const struct comparison *comparison; /* NULL without --diff */
    const struct settings *settings;
    uint32_t terminal_width; /* 0 unless the output is a terminal */
    bool colour;
};

struct view {
    const char *name;
    const char *extension; /* such as ".html", that picks it for -o; or NULL */
    const char *help;
    uint32_t (*detail)(const struct settings *settings); /* enum detail; NULL for none */
    /* The caller checks `out` for write errors. */
    bool (*write)(const struct report *report, FILE *out, struct error *error);
};

extern const struct view *const views[]; /* those that --format names; ends with NULL */

const struct view *view_named(const char *name);    /* NULL if there is none */
const struct view *view_for_path(const char *path); /* by its extension; NULL likewise */

#endif
