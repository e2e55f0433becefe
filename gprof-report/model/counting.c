/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Gathers what patching was asked to count, and what it had to leave alone. */
#include "model/counting.h"

#include <sys/param.h>

#include "model/profile.h"

void profile_add_omission(struct profile *profile, const struct omission *omission)
{
    VECTOR_EACH (known, profile->omissions) {
        if (known->module == omission->module && known->what == omission->what &&
            known->reason == omission->reason) {
            known->count = MAX(known->count, omission->count);
            return;
        }
    }
    VECTOR_PUSH(profile->omissions, *omission);
}

void profile_add_count_request(struct profile *profile, const char *name, bool matched)
{
    name = profile_string(profile, name);
    VECTOR_EACH (known, profile->count_requests) {
        if (known->name == name) {
            known->matched |= matched;
            return;
        }
    }
    VECTOR_PUSH(profile->count_requests, {name, matched});
}
