/* SPDX-License-Identifier: MIT */
/* The -finstrument-functions hooks keep a stack of the functions entered, inlined ones included. */
#ifndef ARCPROF_COUNT_SHADOW_H
#define ARCPROF_COUNT_SHADOW_H

#include "thread.h"

/* Hands a finished thread's shadow stack, emptied, to the current one; a forked child keeps the
 * one that it has. Context: signal. */
void shadow_change_thread(struct thread *thread);

#endif
