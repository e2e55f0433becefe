/* Signals interrupt a loop of library calls at any instruction. Nearly all the time is spent in
 * their handler, which makes the same call. Prints how many calls there were. */
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>

long twice(long n);

static volatile long signals, calls_in_loop;

__attribute__((noinline)) void call(void)
{
    twice(1);
    __asm__ volatile("");
}

static void arm(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 500}, NULL);
}

static void handle(int number)
{
    (void)number;
    call();
    for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 200;)
        for (volatile int i = 0; i < 1000; i++)
            continue;
    if (++signals < 100)
        arm();
}

__attribute__((noinline)) void loop(void)
{
    for (arm(); signals < 100; calls_in_loop++)
        call();
}

int main(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handle}, NULL);
    loop();
    printf("%ld\n", signals + calls_in_loop);
}
