/* SPDX-License-Identifier: MIT */
/* The parts of the shadow stack that assembly reads, as plain numbers. */
#ifndef ARCPROF_COUNT_SHADOW_LAYOUT_H
#define ARCPROF_COUNT_SHADOW_LAYOUT_H

/* In struct shadow_state. */
#define SHADOW_TOP 0
#define SHADOW_TOP_LIMIT 8

/* In struct shadow_frame. */
#define SHADOW_FUNCTION 0
#define SHADOW_SITE 8
#define SHADOW_ENTERED_AT 16
#define SHADOW_DEPTH 24
#define SHADOW_FRAME_SIZE 64

/* In the low bit of a frame's depth and of a cached counter's address. */
#define SHADOW_INLINED 1

/* In the next bits of that address. With SHADOW_TIMED the call is also timed or traced. With
 * SHADOW_LINKED as well, the address is not the counter's, but that of a struct timing_link. */
#define SHADOW_TIMED 2
#define SHADOW_LINKED 4
#define SHADOW_MARKS 7

/* In struct ticks. */
#define TICKS_FROM_PROCESSOR 0

#endif
