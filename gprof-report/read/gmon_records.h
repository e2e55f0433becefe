/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The records of a gmon.out, checked but not yet given names. */
#ifndef READ_GMON_RECORDS_H
#define READ_GMON_RECORDS_H

#include "read/gmon.h"

/* What the file does not say about itself: it takes both from its executable. */
struct gmon_target {
    uint8_t pointer_size; /* 4 or 8 */
    bool big_endian;
};

struct gmon_histogram {
    struct histogram_shape shape;
    const uint8_t *bins; /* inside the input's bytes */
    enum format_clock clock;
    double period; /* what one sample stands for, in the clock's unit */
};

struct gmon_arc {
    uint64_t caller, callee, count;
};

struct gmon_block {
    uint64_t address, count;
};

struct gmon_records {
    struct gmon_target target;
    uint32_t version;
    uint64_t outside; /* as a caller, this address means an unknown one */
    uint32_t block_record_count;
    VECTOR(struct gmon_histogram) histograms;
    VECTOR(struct gmon_arc) arcs;
    VECTOR(struct gmon_block) blocks;
};

/* On failure there is nothing to free. */
bool gmon_records_parse(struct gmon_records *records, const struct gmon_input *input,
                        struct gmon_target target, struct error *error);
void gmon_records_free(struct gmon_records *records);

/* Finds a target for which the whole file makes sense. */
bool gmon_guess_target(const struct gmon_input *input, struct gmon_target *target);

static inline uint32_t gmon_bin(const struct gmon_records *records,
                                const struct gmon_histogram *histogram, uint32_t index)
{
    const uint8_t *bin = histogram->bins + 2 * (size_t)index;
    return records->target.big_endian ? (uint32_t)bin[0] << 8 | bin[1]
                                      : (uint32_t)bin[1] << 8 | bin[0];
}

#endif
