/* SPDX-License-Identifier: MIT */
/* The parts of struct thread that assembly reads, as plain numbers. */
#ifndef ARCPROF_THREAD_LAYOUT_H
#define ARCPROF_THREAD_LAYOUT_H

#define THREAD_CACHE 0

/* The hook asks for a stub each time that an arc's count reaches a multiple of this. By then the
 * hook has cost over half of what rewriting the call will. */
#define HOT_CALLS 2048

#endif
