/* SPDX-License-Identifier: MIT */
/* What the hooks in assembly share with C, as plain numbers. */
#ifndef ARCPROF_COUNT_HOOK_LAYOUT_H
#define ARCPROF_COUNT_HOOK_LAYOUT_H

/* Where a thread's state has its cache. */
#define THREAD_CACHE 0

/* An arc with this many calls is worth a stub. The hook says so at each multiple. */
#define HOT_CALLS 256

#endif
