/* SPDX-License-Identifier: MIT */
/* Measures what the hooks cost, so that time mode can take it out. */
#ifndef ARCPROF_COUNT_TIMED_CALIBRATION_H
#define ARCPROF_COUNT_TIMED_CALIBRATION_H

/* Does so once for the process, in time mode. Context: signal, with an empty shadow stack. */
void calibration_run(void);

#endif
