/* SPDX-License-Identifier: MIT */
/* The parts of the shadow stack that assembly reads, as plain numbers. */
#ifndef ARCPROF_COUNT_SHADOW_LAYOUT_H
#define ARCPROF_COUNT_SHADOW_LAYOUT_H

/* In struct shadow_state. */
#define SHADOW_TOP 0
#define SHADOW_COUNT_LIMIT 8

/* In struct shadow_frame. */
#define SHADOW_FUNCTION 0
#define SHADOW_SITE 8
#define SHADOW_ENTERED_AT 16
#define SHADOW_DEPTH 24
#define SHADOW_FRAME_SIZE 64

/* In the low bit of a frame's depth and of a cached counter's address. */
#define SHADOW_INLINED 1

#endif
