/* SPDX-License-Identifier: MIT */
/* The definitions that our wrappers stand in front of. */
#ifndef ARCPROF_HOST_NEXT_H
#define ARCPROF_HOST_NEXT_H

struct next {
    const char *name;
    void *function;
};

/* NEXT(name) is the next definition of a function. Each use adds an entry to one section, so that
 * all are found at the start: dlsym is not safe in the signal handlers that call some wrappers. */
#define NEXT(name)                                                                                 \
    ({                                                                                             \
        static struct next entry_ __attribute__((section("arcprof_next"), used,                    \
                                                 aligned(sizeof(struct next)))) = {#name, 0};      \
        (__typeof__(&(name)))(entry_.function != 0 ? entry_.function : next_find(&entry_));        \
    })

/* Context: normal. */
void *next_find(struct next *entry);
void next_find_all(void);

#endif
