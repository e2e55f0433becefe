/* SPDX-License-Identifier: MIT */
/* On aarch64 no function is patched, so there is no need to hear of loads. */
#include "state/linkage.h"

enum format_reason linkage_why_loads_are_missed(void)
{
    return FORMAT_REASON_PROCESSOR;
}
