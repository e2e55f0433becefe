/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Whole files in memory, and paths. */
#ifndef SUPPORT_FILE_H
#define SUPPORT_FILE_H

#include <stddef.h>
#include <stdint.h>

#include "support/error.h"

#define FILE_SIZE_LIMIT ((size_t)4 << 30)
#define FILE_GUNZIP_LIMIT ((size_t)1 << 30) /* lower, since a small file can claim it */

struct file {
    const char *path; /* borrowed; "standard input" for "-" */
    uint8_t *data;    /* followed by a NUL */
    size_t size;
    int64_t mtime_ns;
};

/* Reads a file, a pipe or "-", and undoes gzip. On failure there is nothing to free. */
bool file_read(struct file *file, const char *path, struct error *error);
/* The same for the first `size` bytes, or all of a shorter file. */
bool file_read_start(struct file *file, const char *path, size_t size, struct error *error);
void file_free(struct file *file);

const char *path_base_name(const char *path);
char *path_directory(const char *path); /* the caller frees it */
bool path_has_suffix(const char *path, const char *suffix);

#endif
