/* SPDX-License-Identifier: MIT */
/* A lock that is only ever held with all signals blocked. So its holder is never the code that a
 * handler interrupted, cannot be cancelled or jump away, and always gets to release it. */
#ifndef ARCPROF_BASE_LOCK_H
#define ARCPROF_BASE_LOCK_H

#include <linux/futex.h>

#include "base/system.h"

struct lock {
    uint32_t state;
};

enum { LOCK_FREE, LOCK_HELD, LOCK_AWAITED };

/* Context: signal. */
static inline bool lock_try(struct lock *lock)
{
    return REPLACE(lock->state, LOCK_FREE, LOCK_HELD);
}

/* Context: signal. */
static inline void lock_acquire(struct lock *lock)
{
    if (lock_try(lock))
        return;
    while (EXCHANGE(lock->state, LOCK_AWAITED) != LOCK_FREE)
        SYSTEM(futex, &lock->state, FUTEX_WAIT_PRIVATE, LOCK_AWAITED, NULL);
}

/* Context: signal. */
static inline void lock_release(struct lock *lock)
{
    if (EXCHANGE(lock->state, LOCK_FREE) == LOCK_AWAITED)
        SYSTEM(futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
}

#endif
