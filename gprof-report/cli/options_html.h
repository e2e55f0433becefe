/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options of the HTML page. */
#ifndef CLI_OPTIONS_HTML_H
#define CLI_OPTIONS_HTML_H

#include <stdbool.h>

struct html_options {
    bool no_source;
};

#endif
