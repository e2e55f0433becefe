/* SPDX-License-Identifier: MIT */
/* Tells whether this process is a rank of a parallel job, with no link to MPI. */
#ifndef ARCPROF_RECORD_JOB_H
#define ARCPROF_RECORD_JOB_H

#include <stdbool.h>
#include <stdint.h>

/* True for a rank. All ranks of one job step get the same `run_id`, never zero, on every host.
 * Otherwise the outputs are left alone. `environment` may be NULL.
 * Context: signal. */
bool job_identify(char *const *environment, uint64_t *run_id, int32_t *rank);

#endif
