/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options that narrow a profile. */
#include "cli/option.h"

const struct option_group options_filters = {.options = NULL, .count = 0};
