/* SPDX-License-Identifier: MIT */
/* Pausing and phases: which ledgers the process's counts and samples go to. */
#ifndef ARCPROF_REGION_H
#define ARCPROF_REGION_H

#include <stdint.h>

enum { PHASE_NONE, PHASE_LIMIT = 4096, PHASE_PAUSED = PHASE_LIMIT };

/* Context: signal. */
void region_start_paused(void);

/* Context: hook. */
uint32_t region_phase(void);

/* Adds a phase's name to this process's recording, once. Context: signal. */
void region_record_phase(uint32_t phase);

/* How much of the process's CPU time so far, `cpu_ns`, was spent paused. Context: signal. */
uint64_t region_paused_cpu_ns(uint64_t cpu_ns);

/* What arcprof.h calls. Context: hook, so also in the program's signal handlers. */
void arcprof_pause(void);
void arcprof_resume(void);
void arcprof_phase(const char *name);

#endif
