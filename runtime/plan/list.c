/* SPDX-License-Identifier: MIT */
/* An array that grows. Context: signal, for all. */
#include "plan/list.h"

#include <string.h>
#include <sys/mman.h>

#include "base/system.h"

enum { FIRST_CAPACITY = 1024 };

void *list_append(void *list, size_t *count, size_t *capacity, const void *item, size_t size)
{
    if (*count == *capacity) {
        const size_t larger = list != NULL ? 2 * *capacity : FIRST_CAPACITY;
        const long grown =
            list != NULL ? SYSTEM(mremap, list, *capacity * size, larger * size, MREMAP_MAYMOVE)
                         : SYSTEM(mmap, NULL, larger * size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (system_failed(grown))
            return NULL;
        list = (void *)grown;
        *capacity = larger;
    }
    memcpy((char *)list + (*count)++ * size, item, size);
    return list;
}

void list_free(void *list, size_t capacity, size_t size)
{
    if (list != NULL)
        SYSTEM(munmap, list, capacity * size);
}
