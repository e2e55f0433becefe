/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A bar on standard error, where that is a terminal and there is much to do. */
#ifndef SUPPORT_PROGRESS_H
#define SUPPORT_PROGRESS_H

#include <stdint.h>

void progress_show(uint32_t done, uint32_t total);
void progress_clear(void); /* before anything else is printed */

#endif
