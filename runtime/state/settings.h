/* SPDX-License-Identifier: MIT */
/* What the user asked for through ARCPROF_ variables. */
#ifndef ARCPROF_STATE_SETTINGS_H
#define ARCPROF_STATE_SETTINGS_H

#include <stdbool.h>

#include "format.h"

struct settings {
    enum format_clock clock;
    enum format_mode mode;
    uint64_t rate;         /* samples a second; 0 for the kernel's tick */
    uint64_t trace_events; /* in each thread's ring; a power of two */
    uint64_t stack_budget; /* frames and leaves in the trees of a process */
    const char *count;     /* as in a FORMAT_COUNT_REQUEST chunk; NULL without --count */
    bool paused;
    bool patch;
    bool gmon;
    bool keep;
};

extern struct settings settings;

/* Warns about each value that it does not know, and takes the default. Context: signal. */
void settings_read(void);

/* A variable's value, or NULL if it is unset or empty. Context: signal. */
const char *settings_variable(const char *name);

/* The variable's place in the environment, or NULL. Context: signal. */
char **settings_variable_slot(const char *name);

#endif
