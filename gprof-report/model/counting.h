/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What patching was asked to count, and what it had to leave alone. */
#ifndef MODEL_COUNTING_H
#define MODEL_COUNTING_H

#include <stdbool.h>
#include <stdint.h>

#include "format_counted.h"

/* These numbers are in archives. */
enum omitted {
    OMITTED_MODULE,        /* all the functions of a module that --count chose */
    OMITTED_LIBRARY_CALLS, /* all the calls from a module into libraries */
    OMITTED_FUNCTIONS,     /* `count` functions of a module whose others were patched */
    OMITTED_SLOTS,         /* some calls from a module to `count` library functions */
};

/* One for each (module, what, reason). */
struct omission {
    uint32_t module;
    enum omitted what;
    uint32_t reason; /* enum format_reason, or one that a later release added */
    uint32_t count;
};

/* One name or glob of --count=MODULES. */
struct count_request {
    const char *name;
    bool matched; /* it chose a module in some process */
};

struct profile;

/* A module may be loaded many times, so of equal omissions the largest count is kept. */
void profile_add_omission(struct profile *profile, const struct omission *omission);
/* Copies the name. A request that matched once stays matched. */
void profile_add_count_request(struct profile *profile, const char *name, bool matched);

#endif
