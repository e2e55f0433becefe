/* SPDX-License-Identifier: MIT */
/* Starts and finishes the runtime. A hook, __monstartup or our constructor may come first, so each
 * step can be asked for any number of times. */
#ifndef ARCPROF_START_H
#define ARCPROF_START_H

#include <link.h>

#include "base/system.h"
#include "format.h"
#include "state/started.h"

/* Starts, if libc is ready. False if not, or if this program must not record. Context: hook. */
bool start_now(void);

/* Starts, and patches what --count chooses of the modules that the program begins with. False if
 * this program does not count. Context: normal, in the loader, before any constructor. */
bool start_before_constructors(const struct r_debug *loader);

/* The same for modules that come or go later. Context: normal, in the loader. */
void start_loaded(const struct r_debug *loader);

/* Starts, and does the parts that need a normal context. Context: normal. */
void start_completely(void);

/* The executable was linked with -pg, so it writes a gmon.out even if it made no call.
 * Context: normal. */
void start_for_gmon(void);

/* Readies a new child. Context: normal, or a signal handler that forked. */
void start_child(void);

/* Writes gmon.out and goes on. Context: hook. */
void finish_gmon(void);

/* Writes gmon.out and marks the exit. Context: normal. */
void finish(int status);

/* Only marks how the image ends; see recording_mark. Context: hook. */
void finish_mark(enum format_state state, int status);

#endif
