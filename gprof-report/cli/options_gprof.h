/* SPDX-License-Identifier: GPL-3.0-or-later */
/* GNU gprof's options. */
#ifndef CLI_OPTIONS_GPROF_H
#define CLI_OPTIONS_GPROF_H

struct gprof_options {
};

#endif
