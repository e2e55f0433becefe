/* Two threads in the same call-heavy code. */
#include <pthread.h>
#include <stdio.h>
__attribute__((noinline)) long fib(int n)
{
    if (n < 2)
        return n;
    long r = fib(n - 1) + fib(n - 2);
    __asm__ volatile("" : "+r"(r));
    return r;
}
static void *run(void *out)
{
    *(long *)out = fib(35);
    return NULL;
}
int main(void)
{
    pthread_t t[2];
    long r[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&t[i], NULL, run, &r[i]);
    for (int i = 0; i < 2; i++)
        pthread_join(t[i], NULL);
    printf("%ld\n", r[0] + r[1]);
}
