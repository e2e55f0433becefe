/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The commands --help and --version. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/settings.h"

bool help_print(const struct settings *settings, struct error *error);
bool help_print_version(const struct settings *settings, struct error *error);

#endif
