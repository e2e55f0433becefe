/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options that shape tables, trees and graphs. All zeros gives the defaults. */
#ifndef CLI_OPTIONS_VIEWS_H
#define CLI_OPTIONS_VIEWS_H

#include <stdbool.h>
#include <stdint.h>

enum measure { BY_DEFAULT, BY_TIME, BY_CALLS };

struct view_options {
    uint32_t top;   /* rows to keep in a table; 0 for all */
    uint32_t depth; /* levels to keep in a tree; 0 for all */
    enum measure by;
    bool invert;
    bool call_sequence;
    bool has_threshold; /* each view has a default of its own */
    double threshold;   /* a share, from 0 to 1 */
};

#endif
