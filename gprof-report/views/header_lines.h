/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the files that compose the header share. */
#ifndef VIEWS_HEADER_LINES_H
#define VIEWS_HEADER_LINES_H

#include "views/header.h"

enum tone { PLAIN, CAUTION };

void header_add(struct header *header, enum tone tone, const char *format, ...) PRINTF_LIKE(3);
void header_extend(struct header *header, const char *format, ...)
    PRINTF_LIKE(2); /* its last line */

void header_describe_counts(struct header *header, const struct report *report);

#endif
