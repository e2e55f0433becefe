/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An order of functions in which those that call each other most lie side by side. */
#ifndef MODEL_LINK_ORDER_H
#define MODEL_LINK_ORDER_H

#include "model/summary.h"

/* The symbols of one module: the busiest first, and those that never ran last. */
string_list link_order(const struct profile *profile, const struct summary *summary,
                       uint32_t module);

#endif
