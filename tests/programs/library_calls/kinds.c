/* Calls a library in each way that compilers and linkers have. HOT calls are enough for a stub. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/platform/x86.h>

#include "cases/check.h"
#include "cases/spin.h"
#include "plain.h"

enum { HOT = 5000, THREADS = 4 };

static int (*volatile taken)(int);
static void *volatile block;

__attribute__((constructor)) static void early(void)
{
    CHECK(plain_next(0) == 1);
}

KEEP void *loop(void *unused)
{
    int value = 0;
    for (volatile int i = 0; i < HOT; i++)
        value = plain_next(plain_next(value));
    CHECK(value == 2 * HOT);
    return unused;
}

KEEP void allocate(void)
{
    for (volatile int i = 0; i < HOT; i++) {
        block = malloc(8);
        free(block);
    }
}

KEEP int tail(int value)
{
    return plain_twice_next(value);
}

KEEP void through_tail(void)
{
    for (volatile int i = 0; i < HOT; i++)
        CHECK(tail(1) == 3);
}

KEEP void once(void)
{
    CHECK(plain_chosen(1) == 4);
}

KEEP void take_address(void)
{
    taken = plain_next;
    CHECK(taken == plain_address_of_next());
}

__attribute__((target("avx"))) KEEP void wide(void)
{
    const quad lanes = plain_double((quad){1, 2, 3, 4});
    CHECK(lanes[0] == 2 && lanes[3] == 8);
}

KEEP void arguments(void)
{
    for (volatile int i = 0; i < HOT; i++) {
        CHECK(plain_sum(9, 1., 2., 3., 4., 5., 6., 7., 8., 9.) == 45);
        CHECK(plain_mixed(1, 2, 3, 4, 5, 6, 7, .5, (pair){.25, .125}) == 140.875);
        if (CPU_FEATURE_ACTIVE(AVX))
            wide();
    }
}

KEEP void look_back(void)
{
    for (volatile int i = 0; i < HOT; i++)
        CHECK((size_t)((char *)plain_caller() - (char *)look_back) < 256);
}

int main(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, loop, NULL) == 0);
    allocate();
    through_tail();
    once();
    take_address();
    arguments();
    look_back();
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
