/* SPDX-License-Identifier: MIT */
/* What unwind_prepare learns about the process. It does not change afterwards. */
#ifndef ARCPROF_UNWIND_LANDMARKS_H
#define ARCPROF_UNWIND_LANDMARKS_H

#include "unwind/eh_frame.h"

enum { LANDMARKS_LASTING_MAX = 64 };

struct landmarks {
    uintptr_t context_start;           /* where a function given to makecontext returns to */
    struct address_range loader_start; /* ld.so's entry code, which has no unwind entry */
    struct address_range indexed_code; /* the executable's, if it has no .eh_frame_hdr */
    struct eh_index index;             /* ours, for that code */
    size_t lasting_count;
    struct address_range lasting[LANDMARKS_LASTING_MAX]; /* unwind tables that stay mapped */
};

extern struct landmarks unwind_landmarks;

#endif
