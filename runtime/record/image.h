/* SPDX-License-Identifier: MIT */
/* What every recording of this program says about it. A forked child inherits it. */
#ifndef ARCPROF_RECORD_IMAGE_H
#define ARCPROF_RECORD_IMAGE_H

#include <stddef.h>
#include <stdint.h>

struct image {
    char short_name[65]; /* of the executable, fit for a file name */
    char host[65];
    const char *executable;
    const char *first_argument; /* NULL if it is unknown */
    const char *description;    /* the contents of the FORMAT_PROCESS chunk */
    size_t description_size;
    uint32_t argument_count;
};

extern struct image image;

/* Context: signal. */
void image_describe(const char *executable);

/* When the kernel started this process, or 0 if it does not say. Context: signal. */
uint64_t image_start_ticks(void);

/* The stack pointer that the kernel started this image with, or 0. Context: signal. */
uintptr_t image_stack_start(void);

/* The inode number of this process's pid namespace, or 0 without /proc. */
uint32_t image_pid_namespace(void);

#endif
