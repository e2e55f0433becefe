/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Formats amounts with their unit. */
#include "views/amount.h"

#include <inttypes.h>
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

/* `units` ends with NULL, and each is a thousand times the one before. */
static struct amount_text with_three_digits(double value, const char *const *units,
                                            bool whole_at_first)
{
    size_t unit = 0;
    for (; value >= 999.5 && units[unit + 1] != NULL; unit++)
        value /= 1000;
    const int decimals = unit == 0 && whole_at_first ? 0 : (value < 99.95) + (value < 9.995);
    struct amount_text result;
    snprintf(result.text, sizeof result.text, "%.*f%s", decimals, value, units[unit]);
    return result;
}

struct amount_text amount_duration(double seconds)
{
    static const char *const units[] = {" ns", " us", " ms", "  s", NULL};
    return with_three_digits(seconds * NS_PER_SECOND, units, true);
}

struct amount_text amount_brief(const struct profile *profile, double amount)
{
    static const char *const times[] = {" ns", " us", " ms", " s", NULL};
    static const char *const events[] = {"", " k", " M", " G", " T", NULL};
    const bool timed = profile_is_time(profile);
    const double value = timed ? amount * NS_PER_SECOND : amount;
    if (value > 0 && value < 0.01)
        return timed ? (struct amount_text){"<0.01 ns"} : (struct amount_text){"<0.01"};
    return with_three_digits(value, timed ? times : events, !timed && value == rint(value));
}

struct amount_text amount_share(double part, double whole)
{
    struct amount_text result = {""};
    const double percent = percent_of(amount_rounded(part), whole);
    if (percent > 0)
        snprintf(result.text, sizeof result.text, "%s%.1f%%", percent < 0.05 ? "<" : "",
                 fmax(percent, 0.1));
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

struct amount_text amount_calls(uint64_t calls, bool partial)
{
    struct amount_text result;
    snprintf(result.text, sizeof result.text, "%" PRIu64 "%s call%s", calls, partial ? "+" : "",
             partial || calls != 1 ? "s" : "");
    return result;
}
