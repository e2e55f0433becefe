/* Replaces malloc and memcpy with instrumented ones that hold a lock and must not be re-entered.
 * build: cc -O2 -g -pg -pthread -fno-builtin own_allocator.c -o own_allocator
 * arc: worker malloc 40000
 * arc: worker free 40000
 */
#include <pthread.h>
#include <string.h>

#include "check.h"
#include "spin.h"

enum { HEADER = 16 };

static _Alignas(HEADER) char heap[4 << 20];
static size_t used;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread volatile int inside;

KEEP void *carve(size_t size)
{
    char *const block = heap + used + HEADER;
    used += HEADER + (size + HEADER - 1) / HEADER * HEADER;
    CHECK(used <= sizeof heap);
    *(size_t *)(block - HEADER) = size;
    return block;
}

KEEP void *malloc(size_t size)
{
    CHECK(inside++ == 0);
    pthread_mutex_lock(&lock);
    void *const block = carve(size);
    pthread_mutex_unlock(&lock);
    inside--;
    return block;
}

KEEP void free(void *block)
{
    CHECK(block == NULL || ((char *)block > heap && (char *)block <= heap + sizeof heap));
}

void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

KEEP void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *realloc(void *block, size_t size)
{
    if (block == NULL)
        return malloc(size);
    const size_t old = *(size_t *)((char *)block - HEADER);
    return memcpy(malloc(size), block, old < size ? old : size);
}

KEEP void *worker(void *unused)
{
    for (int i = 0; i < 20000; i++) {
        void *volatile block = malloc(8);
        free(block);
    }
    SPIN_MS(30);
    return unused;
}

int main(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, worker, NULL) == 0);
    worker(NULL);
    pthread_join(thread, NULL);
    puts("ok");
}
