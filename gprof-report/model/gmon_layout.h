/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The constants of gmon.out that its reader and its writer share. */
#ifndef MODEL_GMON_LAYOUT_H
#define MODEL_GMON_LAYOUT_H

#include "model/profile.h"

/* glibc rounds a gmon.out's addresses to a multiple of this, or of half of it. */
enum { GMON_ROUNDING = 16 };

#define GMON_MAGIC "gmon"

/* In the spare bytes, before the 64-bit address that stands for callers outside the module. */
#define GMON_OUTSIDE_MAGIC "arcO"

/* A histogram of events is in thousands, millions or billions of them, as in "Mcycles", because
 * its rate is a whole number of samples for each unit. */
#define GMON_UNIT_PREFIXES "kMG"

enum {
    GMON_MAGIC_SIZE = 4,
    GMON_VERSION = 1,
    GMON_SPARE_SIZE = 12,
    GMON_UNIT_SIZE = 15,
    GMON_BSD44_VERSION = 0x51879,
    GMON_BSD_RATE = 100, /* the old layout does not record it */
};

enum gmon_tag { GMON_TAG_HISTOGRAM, GMON_TAG_ARC, GMON_TAG_BLOCKS };

/* GNU gprof divides code into grains of two bytes. A finer histogram has grains of one. */
static inline uint32_t gmon_grain(struct histogram_shape shape)
{
    return (shape.high - shape.low) / shape.bin_count >= 2 ? 2 : 1;
}

/* The first grain of a bin. Bins need not hold a whole number of grains. */
static inline uint64_t gmon_bin_start(struct histogram_shape shape, uint32_t bin)
{
    const uint64_t grains = (shape.high - shape.low) / gmon_grain(shape);
    return shape.low / gmon_grain(shape) + grains / shape.bin_count * bin +
           grains % shape.bin_count * bin / shape.bin_count;
}

static inline bool histogram_shapes_equal(struct histogram_shape a, struct histogram_shape b)
{
    return a.low == b.low && a.high == b.high && a.bin_count == b.bin_count;
}

#endif
