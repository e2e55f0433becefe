/* SPDX-License-Identifier: GPL-3.0-or-later */
/* GNU gprof's options. */
#include "cli/option.h"

const struct option_group options_gprof = {.options = NULL, .count = 0};
