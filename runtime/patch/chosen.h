/* SPDX-License-Identifier: MIT */
/* Finds the modules that --count chooses, as they come and go. Context: signal, for all. */
#ifndef ARCPROF_PATCH_CHOSEN_H
#define ARCPROF_PATCH_CHOSEN_H

#include <link.h>

#include "modules/modules.h"

/* The loader has changed its lists, and still holds its lock. Patches each chosen module that is
 * new, and forgets those that are gone. */
void chosen_follow_loader(const struct r_debug *loader);

/* There was no memory to follow one such change. Nothing is patched after that. Context: hook. */
void chosen_miss_report(void);

/* A module_subscriber. Where the loader cannot tell us of loads in time, it notes why a chosen
 * module is left alone. */
void chosen_follow_module(enum module_event event, struct load *load);

#endif
