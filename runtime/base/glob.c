/* SPDX-License-Identifier: MIT */
/* The shell's patterns. Context: hook, for all. */
#include "base/glob.h"

#include <stddef.h>
#include <stdint.h>

/* If the first element of `pattern`, which is no star, matches `letter`, returns the rest. */
static const char *match_letter(const char *pattern, uint8_t letter)
{
    if (*pattern == '[') {
        const bool negated = pattern[1] == '!' || pattern[1] == '^';
        const char *const first = pattern + 1 + negated;
        const char *at = first;
        bool found = false;
        while (*at != '\0' && (*at != ']' || at == first)) {
            const bool range = at[1] == '-' && at[2] != ']' && at[2] != '\0';
            found |= letter >= (uint8_t)at[0] && letter <= (uint8_t)at[range ? 2 : 0];
            at += range ? 3 : 1;
        }
        /* A bracket that is never closed stands for itself. */
        if (*at == ']')
            return found != negated ? at + 1 : NULL;
    }
    return *pattern == '?' || (uint8_t)*pattern == letter ? pattern + 1 : NULL;
}

/* After a mismatch only the latest star takes one more letter, so the time is at most quadratic. */
bool glob_matches(const char *pattern, const char *text)
{
    const char *after_star = NULL, *star_end = NULL;
    for (;;) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = text;
        } else if (*text == '\0') {
            return *pattern == '\0';
        } else if ((pattern = match_letter(pattern, (uint8_t)*text++)) == NULL) {
            if (after_star == NULL)
                return false;
            pattern = after_star;
            text = ++star_end;
        }
    }
}
