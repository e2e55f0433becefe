/* Passes values in every integer and vector argument register, as varargs, long double and struct
 * results, from the main thread and a new one. The hook must keep them all, and errno, on first
 * calls and on later ones.
 * build: cc -O2 -g -pg -pthread arg_registers.c -o arg_registers
 * calls: all_registers 200000
 * calls: vectors 200000
 * calls: variadic 200000
 * calls: extended 200000
 * calls: big_result 200000
 * calls: read_errno 200000
 */
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

#define FN __attribute__((noinline))
#define BARRIER() __asm__ volatile("" ::: "memory")
#define MIX(a, b, c, d, e, f, g, h)                                                                \
    ((a) + 2 * (b) + 3 * (c) + 4 * (d) + 5 * (e) + 6 * (f) + 7 * (g) + 8 * (h)) /* 1..8 gives 204  \
                                                                                 */
#define STEPS(x) (x), 2 * (x), 3 * (x), 4 * (x), 5 * (x), 6 * (x), 7 * (x), 8 * (x)
#define PARAMS(T, p) T p##1, T p##2, T p##3, T p##4, T p##5, T p##6, T p##7, T p##8
#define MIXED(p) MIX(p##1, p##2, p##3, p##4, p##5, p##6, p##7, p##8)
typedef double pair __attribute__((vector_size(16)));
struct big {
    long v[8];
};

FN double all_registers(PARAMS(long, i), PARAMS(double, d))
{
    BARRIER();
    return MIXED(i) + MIXED(d);
}
FN pair vectors(PARAMS(pair, v))
{
    BARRIER();
    return MIXED(v);
}
FN long double extended(long double a, long double b)
{
    BARRIER();
    return a - b;
}
FN struct big big_result(long x)
{
    BARRIER();
    return (struct big){{STEPS(x)}};
}
FN int read_errno(void)
{
    BARRIER();
    return errno;
}
FN double variadic(int n, ...) /* on x86-64, %al says whether vector registers are in use */
{
    double sum = 0;
    va_list ap;
    va_start(ap, n);
    for (int i = 1; i <= n; i++)
        sum += i * va_arg(ap, double);
    va_end(ap);
    BARRIER();
    return sum;
}

#ifdef __x86_64__ /* upper halves of %ymm0-7; only run with AVX, so it has no calls line */
typedef double quad __attribute__((vector_size(32)));
FN __attribute__((target("avx"))) quad wide(PARAMS(quad, v))
{
    BARRIER();
    return MIXED(v);
}
__attribute__((target("avx"))) int wide_ok(double d)
{
    quad v = {1, 2, d, -d};
    v = wide(STEPS(v));
    return v[2] == 204 * d && v[3] == -v[2];
}
#define WIDE_OK(d) (!__builtin_cpu_supports("avx") || wide_ok(d))
#else
#define WIDE_OK(d) 1
#endif

#define CHECK(x)                                                                                   \
    if (!(x))                                                                                      \
    return printf("FAIL: round %ld: %s\n", i, #x), "bad"
static void *run(void *arg)
{
    for (long i = 1; i <= 100000; i++) {
        double d = i + 0.5;
        pair v = {d, -d};
        CHECK(all_registers(STEPS(i), STEPS(d)) == 204 * (i + d));
        CHECK((v = vectors(STEPS(v)), v[0] == 204 * d && v[1] == -204 * d));
        CHECK(variadic(8, STEPS(d)) == 204 * d && WIDE_OK(d));
        CHECK(extended(0x1p62L + i, 0x1p62L) == i && big_result(i).v[7] == 8 * i);
        CHECK((errno = 1000 + i, read_errno() == 1000 + i));
    }
    return arg;
}

int main(void)
{
    pthread_t thread;
    void *bad;
    return run(NULL) || pthread_create(&thread, NULL, run, NULL) || pthread_join(thread, &bad) ||
           bad || puts("ok") < 0;
}
