/* A tick that falls as a thread enters a wait raises its signal only when the wait ends, ahead of
 * the signal that ended it. This enters a read at each tick, and expects every alarm to end it. */
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>

#include "cases/check.h"

static void on_alarm(int number)
{
}

static long read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

/* The coarse clock moves at each tick. */
static long await_tick(void)
{
    for (const long before = read_clock(CLOCK_MONOTONIC_COARSE);
         read_clock(CLOCK_MONOTONIC_COARSE) == before;) {
    }
    return read_clock(CLOCK_MONOTONIC);
}

static long sleeps(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

int main(void)
{
    enum { ROUNDS = 100, EARLIER_NS = 250, ALARM_US = 300, AGAIN_US = 10000 };
    int ends[2], lost = 0;
    char byte;
    struct timespec tick;
    CHECK(pipe(ends) == 0 && clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    for (long round = 0; round < ROUNDS; round++) {
        const long next_ns = await_tick() + tick.tv_nsec, before = sleeps();
        const long first_us = tick.tv_nsec / 1000 + ALARM_US;
        setitimer(ITIMER_REAL, &(struct itimerval){{0, AGAIN_US}, {0, first_us}}, NULL);
        while (read_clock(CLOCK_MONOTONIC) < next_ns - round * EARLIER_NS) {
        }
        CHECK(read(ends[0], &byte, 1) == -1 && errno == EINTR);
        setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
        /* It slept again, and until the second alarm. */
        lost += sleeps() - before > 1 && read_clock(CLOCK_MONOTONIC) > next_ns + AGAIN_US * 1000L;
    }
    printf("%d\n", lost);
}
