/* Four threads run through calls of every shape while those are rewritten: direct, indirect, tail
 * calls, through the PLT, from more callers than a chain holds, and into unusual prologues.
 * build: cc -O2 -g -pg -fPIC -shared -DLIBRARY hot_calls.c -o libhot.so
 * build: cc -O2 -g -pg -pthread hot_calls.c -o hot_calls -L. -lhot -Wl,-rpath,$ORIGIN
 * arc: run direct_10 80000
 * arc: run direct_49 80000
 * calls: popular 3200000
 * calls: tail_target 80000
 * arc: run in_library 80000
 * arc: in_library library_leaf 160000
 * calls: realigned 80000
 * calls: many_arguments 80000
 * calls: large_frame 80000
 */
#include <alloca.h>
#include <pthread.h>

#include "check.h"
#include "repeat.h"
#include "spin.h"

long in_library(long x, long (*callback)(long));

#ifdef LIBRARY
KEEP long library_leaf(long x)
{
    NO_TAIL_CALL();
    return x + 1;
}

long in_library(long x, long (*callback)(long))
{
    return library_leaf(library_leaf(x)) + callback(0);
}
#else
#define FORTY(M) TEN(M, 1) TEN(M, 2) TEN(M, 3) TEN(M, 4)

#define LEAF(name, added)                                                                          \
    KEEP long name(long x)                                                                         \
    {                                                                                              \
        NO_TAIL_CALL();                                                                            \
        return x + (added);                                                                        \
    }
#define DEFINE(n) LEAF(direct_##n, n)
FORTY(DEFINE)
LEAF(popular, 1)
LEAF(tail_target, 2)
LEAF(called_back, 3)

static long (*volatile pointer)(long) = popular;
static pthread_barrier_t together;

KEEP long tail_caller(long x)
{
    return tail_target(x + 1);
}

KEEP long realigned(long a, long b, long c, long d, long e, long f, long on_stack)
{
    _Alignas(64) volatile long aligned = on_stack;
    volatile long *const more = alloca(sizeof *more * (size_t)(1 + (a & 1)));
    *more = a + b + c + d + e + f;
    return aligned + *more;
}

KEEP double many_arguments(char a, short b, float c, double d, long double e, long f)
{
    NO_TAIL_CALL();
    return (double)(a + b + c + d + e + f);
}

KEEP long large_frame(long x)
{
    volatile long frame[3000];
    frame[x % 3000] = x;
    return frame[x % 3000];
}

KEEP void *run(void *unused)
{
    pthread_barrier_wait(&together);
    for (long i = 0; i < 20000; i++) {
#define CALL(n) CHECK(direct_##n(i) + pointer(i) == 2 * i + (n) + 1);
        FORTY(CALL)
        CHECK(tail_caller(i) == i + 3 && in_library(i, called_back) == i + 5);
        CHECK(realigned(i, i, i, i, i, i, 3 * i) == 9 * i && large_frame(i) == i);
        CHECK(many_arguments((char)(i & 1), 2, 3, (double)i, 5, i) == 2 * i + 10 + (i & 1));
    }
    return unused;
}

int main(void)
{
    pthread_t threads[4];
    pthread_barrier_init(&together, NULL, 4);
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&threads[i], NULL, run, NULL) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    puts("ok");
}
#endif
