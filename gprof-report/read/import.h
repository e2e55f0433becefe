/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Adds a recording to a profile. */
#ifndef READ_IMPORT_H
#define READ_IMPORT_H

#include "builder/builder.h"
#include "read/recording.h"

/* What a recording cannot say of itself. */
struct image_context {
    enum ending ended;
    uint64_t cpu_before_ns;     /* the process's CPU time that belongs to earlier images */
    const char *data_directory; /* where names are kept; or NULL */
};

/* The profile must have the recording's clock. */
void import_recording(const struct recording *recording, const struct image_context *context,
                      struct builder *builder, struct profile *profile);

/* The arguments, joined by spaces. The caller frees it. */
char *import_command(const struct recorded_process *process);

#endif
