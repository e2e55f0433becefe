/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options of the HTML page. */
#include "cli/option.h"

const struct option_group options_html = {.options = NULL, .count = 0};
