/* SPDX-License-Identifier: MIT */
/* A recording's file: where it is made, and how it gets room on the disk. Each function returns
 * -errno on failure, or one of the errors in warning.h. Context: signal, for all. */
#ifndef ARCPROF_RECORD_FILE_H
#define ARCPROF_RECORD_FILE_H

#include <limits.h>

#include "base/system.h"

struct file {
    char name[NAME_MAX + 1]; /* in the run's directory */
    uid_t user;              /* if not 0, it is in this user's directory there */
    dev_t device;
    ino_t inode; /* 0 until the file exists */
    bool is_overlaid;
};

/* Opens the run's directory, through a link only if this user or root made the link. */
long file_open_directory(void);

/* Makes the file, and returns a descriptor. Only the first file of a run makes its directory: one
 * that is missing later was removed, perhaps by the program. */
long file_create(struct file *file);

/* Makes the run's directory again after it was removed, but only if it is called arcprof.data and
 * the directory around it still exists. */
void file_restore_directory(void);

/* Adds bytes, in one piece, to the end of a file of this user's called `name`, which lies beside
 * `neighbour` and is made if need be. */
long file_append(const struct file *neighbour, const char *name, const void *bytes, size_t size);

/* For root, about to become `user`: makes a place where its children can still create files. */
void file_make_user_directory(uid_t user);

/* Returns a descriptor, if the name still leads to the same file. */
long file_reopen(const struct file *file);

/* Whether the file may grow by `added` bytes, to `end`. */
long file_check_room(int fd, uint64_t added, uint64_t end);

/* Gives a range its blocks, so that no store through a mapping can fault on a full disk. */
long file_allocate(int fd, uint64_t offset, uint64_t size);

/* Maps a range, shared and not inherited by fork, over `place` unless that is NULL. Returns its
 * address. */
long file_map(int fd, void *place, uint64_t offset, uint64_t size);

/* Gives `file` the name of `replaced`. */
long file_rename(const struct file *file, const struct file *replaced);

void file_remove(const struct file *file);

/* Makes the file `end` bytes long, sparsely, for a process with no descriptor to spare. Returns 0
 * or -errno. */
long file_lengthen_by_name(const struct file *file, uint64_t added, uint64_t end);

#endif
