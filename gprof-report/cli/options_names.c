/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options that decide how code is named. */
#include "cli/option.h"

const struct option_group options_names = {.options = NULL, .count = 0};
