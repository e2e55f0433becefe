/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options that save and compare profiles. */
#ifndef CLI_OPTIONS_COMPARE_H
#define CLI_OPTIONS_COMPARE_H

#include "compare/gate.h"

struct compare_options {
    const char *archive; /* --save */
    bool only_save;      /* no report was asked for beside the archive */
    const char *base;    /* --diff */
    bool gated;
    struct gate gate;
    double jitter; /* --noise, as a share */
    bool ranks, order;
};

#endif
