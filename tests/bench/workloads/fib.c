/* Nothing but calls: the hook's cost at its worst. */
#include <stdio.h>
__attribute__((noinline)) long fib(int n)
{
    if (n < 2)
        return n;
    long r = fib(n - 1) + fib(n - 2);
    __asm__ volatile("" : "+r"(r));
    return r;
}
int main(void)
{
    printf("%ld\n", fib(37));
}
