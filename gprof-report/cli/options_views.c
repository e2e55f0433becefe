/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options that shape tables, trees and graphs. */
#include "cli/option.h"

const struct option_group options_views = {.options = NULL, .count = 0};
