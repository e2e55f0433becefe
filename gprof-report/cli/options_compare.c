/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options that save and compare profiles. */
#include "cli/option.h"

const struct option_group options_compare = {.options = NULL, .count = 0};
