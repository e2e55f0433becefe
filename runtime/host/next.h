/* SPDX-License-Identifier: MIT */
/* The definitions that our wrappers stand in front of. */
#ifndef ARCPROF_HOST_NEXT_H
#define ARCPROF_HOST_NEXT_H

#include <link.h>
#include <stdint.h>

struct next {
    const char *name;
    void *function;
    const char *version; /* the current one, where libc has several that differ */
    void *padding;       /* to a power of two, which the section's entries are aligned to */
};

/* NEXT(name) is the next definition of a function. dlsym is not safe in the signal handlers that
 * call some wrappers, so the first use searches the modules' own tables. Where that cannot be done,
 * all are found at the start. For that, each use adds an entry to one section. */
#define NEXT(name) NEXT_OF_VERSION(name, 0)
#define NEXT_OF_VERSION(name, version)                                                             \
    ({                                                                                             \
        static struct next entry_                                                                  \
            __attribute__((section("arcprof_next"), used, aligned(sizeof(struct next)))) = {       \
                #name, 0, version, 0};                                                             \
        (__typeof__(&(name)))(entry_.function != 0 ? entry_.function : next_find(&entry_));        \
    })

/* Before glibc 2.36, dlsym(RTLD_NEXT) finds the oldest version of a symbol. On aarch64 the oldest
 * posix_spawn is the current one. */
#ifdef __x86_64__
#define NEXT_SPAWN_VERSION "GLIBC_2.15"
#else
#define NEXT_SPAWN_VERSION 0
#endif

/* Context: normal. */
void *next_find(struct next *entry);
void next_prepare(const struct link_map *own_module);

/* The definition that a wrapper of this name goes on to, or 0. Context: signal. */
uintptr_t next_known(const char *name);

#endif
