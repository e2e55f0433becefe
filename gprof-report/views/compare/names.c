/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How the tables of --diff, --ranks and --order name functions and files. */
#include "cli/settings.h"
#include "views/compare/views.h"

enum { NARROWEST_NAME = 40 };

void compare_names_create(struct display_names *names, const struct report *report,
                          const struct profile *profile, uint32_t other_columns)
{
    uint32_t width = report->settings->naming.full_names ? 0 : report->terminal_width;
    if (width > 0)
        width = width > other_columns + NARROWEST_NAME ? width - other_columns : NARROWEST_NAME;
    display_names_create(names, profile, width);
}

const char *compare_file_of(const struct profile *profile, uint32_t function)
{
    const struct function *item = &profile->functions.items[function];
    return item->source != NONE ? profile->sources.items[item->source].path : item->unit;
}
