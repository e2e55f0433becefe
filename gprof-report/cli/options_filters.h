/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options that narrow a profile. */
#ifndef CLI_OPTIONS_FILTERS_H
#define CLI_OPTIONS_FILTERS_H

struct filter_options {
};

#endif
