/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Callers' time where there are no stacks: as in GNU gprof, a function's time is shared among its
 * callers by their call counts, and functions that call each other are taken as one cycle. */
#ifndef MODEL_ESTIMATE_H
#define MODEL_ESTIMATE_H

#include "model/choice.h"
#include "model/summary.h"

/* Takes each function's self, self_waiting and self_signals, and each arc's ends and calls. Sets
 * each function's total, total_waiting, total_signals and cycle, and each arc's total and self.
 * A member of a cycle totals its own time and that of its callees outside the cycle. */
void estimate_callers(struct summary *summary, const struct profile *profile);

/* The same for -n and -N. Each function keeps the fraction of its time that it spent for the
 * chosen callers, so self values and their sum shrink too. */
void estimate_chosen_callers(struct summary *summary, const struct profile *profile,
                             const struct choice *choice);

#endif
