/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Draws the bar, once for each percent. */
#include "support/progress.h"

#include <stdio.h>
#include <unistd.h>

enum { FEWEST_FILES = 50, BAR_WIDTH = 25, NOT_SHOWN = -1 };

static int shown_percent = NOT_SHOWN;

void progress_show(uint32_t done, uint32_t total)
{
    static const char full[BAR_WIDTH + 1] = "#########################";
    if (total < FEWEST_FILES)
        return;
    const int percent = (int)(UINT64_C(100) * done / total);
    if (percent == shown_percent || !isatty(STDERR_FILENO))
        return;
    shown_percent = percent;
    fprintf(stderr, "\rReading [%-*.*s] %3d%% of %u files", BAR_WIDTH, percent * BAR_WIDTH / 100,
            full, percent, total);
}

void progress_clear(void)
{
    if (shown_percent != NOT_SHOWN)
        fputs("\r\033[K", stderr);
    shown_percent = NOT_SHOWN;
}
