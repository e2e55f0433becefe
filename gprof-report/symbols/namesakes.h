/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells apart functions that share a name, where the names of their files do not. */
#ifndef SYMBOLS_NAMESAKES_H
#define SYMBOLS_NAMESAKES_H

#include "symbols/origins.h"

/* Changes the units of the given symbols' origins until no two are equal. */
void namesakes_separate(struct binary *binary, struct origin *origins, const uint32_t *symbols,
                        uint32_t count);

#endif
