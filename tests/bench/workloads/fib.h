/* Nothing but calls: the hook's cost at its worst. */
#ifndef WORKLOADS_FIB_H
#define WORKLOADS_FIB_H

__attribute__((noinline)) long fib(int n)
{
    if (n < 2)
        return n;
    long r = fib(n - 1) + fib(n - 2);
    __asm__ volatile("" : "+r"(r));
    return r;
}

static long fib_repeatedly(long times)
{
    long sum = 0;
    for (long i = 0; i < times; i++)
        sum += fib(28);
    return sum;
}

#endif
