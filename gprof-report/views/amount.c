/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Formats amounts with their unit. */
#include "views/amount.h"

#include <math.h>
#include <stdio.h>

struct amount_text amount_text(const struct profile *profile, double amount)
{
    struct amount_text result;
    if (!profile_is_time(profile))
        snprintf(result.text, sizeof result.text, "%.0f %s", amount, profile_unit(profile));
    else if (amount >= 1 || amount == 0)
        snprintf(result.text, sizeof result.text, "%.2f s", amount);
    else if (amount >= 1e-3)
        snprintf(result.text, sizeof result.text, "%.1f ms", amount * 1e3);
    else
        snprintf(result.text, sizeof result.text, "%.1f us", amount * 1e6);
    return result;
}

const char *amount_title(const struct profile *profile)
{
    if (!profile_is_time(profile))
        return clock_name(profile->clock);
    return profile->clock == FORMAT_CLOCK_CPU ? "CPU time" : "wall time";
}

int64_t amount_integer(const struct profile *profile, double amount, double per_second)
{
    const double units = profile_is_time(profile) ? amount * per_second : amount;
    return units < 0x1p63 ? llround(units) : INT64_MAX;
}
