/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options of the HTML page. */
#include "cli/option.h"

static const struct option_spec options[] = {
    {"no-source", 0, NULL, TASK_SOURCE, "leave source code out of the HTML page or archive",
     STORE_FLAG(html.no_source)},
};

const struct option_group options_html = {.options = options, .count = LENGTH_OF(options)};
