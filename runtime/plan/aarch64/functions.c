/* SPDX-License-Identifier: MIT */
/* Functions are patched only on x86-64. Context: signal. */
#include "plan/plan.h"

enum format_reason plan_functions(const struct plan_module *module, struct plan *plan)
{
    (void)module;
    (void)plan;
    return FORMAT_REASON_PROCESSOR;
}
