/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options that save and compare profiles. */
#ifndef CLI_OPTIONS_COMPARE_H
#define CLI_OPTIONS_COMPARE_H

struct compare_options {
};

#endif
