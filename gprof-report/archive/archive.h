/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Archives: a whole profile, with its names, in one compressed file that needs no binaries. */
#ifndef ARCHIVE_ARCHIVE_H
#define ARCHIVE_ARCHIVE_H

#include <stdio.h>

#include "model/profile.h"
#include "support/file.h"

/* The caller checks `out` for write errors. */
bool archive_encode(const struct profile *profile, FILE *out, struct error *error);

bool archive_recognize(const uint8_t *bytes, size_t size); /* by the first bytes of a file */

/* Fills a profile fresh from profile_init, and checks it. Its items are not indexed, so it is fit
 * only to be read, as by profile_merge. The caller frees it, also after a failure. */
bool archive_decode(const struct file *file, struct profile *profile, struct error *error);

#endif
