/* SPDX-License-Identifier: MIT */
/* Finds out which file a loaded module came from. Context: signal, for all. */
#ifndef ARCPROF_MODULES_IDENTITY_H
#define ARCPROF_MODULES_IDENTITY_H

#include <limits.h>
#include <link.h>
#include <stdbool.h>

#include "format.h"

/* Tells two files with no build id apart, where one is loaded in the place of the other. */
struct file_stamp {
    uint64_t inode;  /* as the mapping gives it */
    uint64_t status; /* a hash of what stat says; 0 for a file that is gone */
};

/* A module's program headers, where they are mapped. */
struct module_headers {
    const Elf64_Phdr *list; /* NULL if they were not found */
    size_t count;
};

/* What the dynamic loader and the module's own headers say. */
struct identity {
    uintptr_t start, end;
    const struct link_map *link_map;
    struct module_headers headers;
    uint64_t fingerprint;    /* differs for another module at the same address */
    struct file_stamp stamp; /* set by identity_locate_file, if there is no build id */
    struct format_module module;
    char path[PATH_MAX];
};

/* The file behind a mapping, as the kernel knows it now. */
struct mapped_file {
    uintptr_t address; /* in the mapping */
    char path[PATH_MAX];
    uint64_t inode;
    bool deleted; /* the path is the one that it had, and may lead to another file */
};

/* Notes the modules that the program started with. */
void identity_prepare(void);

/* Identifies the module at `address` from memory alone, even while it is being unloaded. The path
 * is the loader's, which may be relative or empty. False if there is no module. */
bool identity_read(uintptr_t address, struct identity *identity);

/* The same for a module in the loader's list, which the caller keeps from changing. It may be too
 * new for _dl_find_object to know it. */
bool identity_read_listed(const struct link_map *map, struct identity *identity);

/* Makes the path absolute, and adds the file's size and time. The size stays 0, which matches no
 * file, where the one that was loaded cannot be found any more. */
void identity_locate_file(struct identity *identity);

/* Whether a module that identity_read has just read still comes from the file with this stamp. */
bool identity_has_file(const struct identity *identity, const struct file_stamp *stamp);

/* Asks the kernel, which knows the file wherever it or the program has moved since. */
bool identity_find_mapped_file(uintptr_t address, struct mapped_file *file);

/* How many modules the program started with, and an address in each, or 0. */
size_t identity_initial_count(void);
uintptr_t identity_initial_address(size_t index);

/* Whether it was loaded before we started, so that only dlopen in a constructor could have. */
bool identity_is_initial(const struct identity *identity);

#endif
