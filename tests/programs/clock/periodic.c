/* Works to a fixed period. Usage: periodic busy|sleeping|waiting PERIOD_US ROUNDS
 * Four steps take equal parts of each period; a sleeping program first sleeps for a fifth part,
 * and a waiting one spends that part on a condition variable.
 * Prints the CPU time that each step had, since a crowded machine makes them unequal. It
 * also adds rounds there, until the steps have had half of their time. */
#define _GNU_SOURCE 1
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "cases/check.h"
#include "cases/spin.h"

static long deadline_ns, part_ns, used_ns[4];

static inline __attribute__((always_inline)) long read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

#define STEP(name, number)                                                                         \
    KEEP void name(void)                                                                           \
    {                                                                                              \
        const long before_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);                                \
        for (deadline_ns += part_ns; read_clock(CLOCK_MONOTONIC) < deadline_ns;)                   \
            for (int i = 0; i < 2000; i++)                                                         \
                __asm__ volatile("" : "+r"(i));                                                    \
        used_ns[number] += read_clock(CLOCK_THREAD_CPUTIME_ID) - before_ns;                        \
    }
STEP(first, 0)
STEP(second, 1)
STEP(third, 2)
STEP(fourth, 3)

static int wait_until(const struct timespec *until)
{
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    const int error = pthread_cond_clockwait(&never, &mutex, CLOCK_MONOTONIC, until);
    pthread_mutex_unlock(&mutex);
    return error;
}

int main(int count, char **words)
{
    const int waiting = strcmp(words[1], "waiting") == 0;
    const int sleeping = waiting || strcmp(words[1], "sleeping") == 0;
    part_ns = strtol(words[2], NULL, 10) * 1000 / (4 + sleeping);
    /* Only a tick or a wrapped wait can move a thread off the tick, and this might have neither. */
    if (waiting) {
        SPIN_UNTIL_SAMPLED();
        SPIN_MS(50);
    }
    deadline_ns = read_clock(CLOCK_MONOTONIC);
    const long rounds = strtol(words[3], NULL, 10), least_ns = 2 * part_ns * rounds;
    for (long round = 0;
         round < rounds || used_ns[0] + used_ns[1] + used_ns[2] + used_ns[3] < least_ns; round++) {
        if (sleeping) {
            deadline_ns += part_ns;
            const struct timespec until = {deadline_ns / 1000000000, deadline_ns % 1000000000};
            CHECK(waiting ? wait_until(&until) == ETIMEDOUT
                          : clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == 0);
        }
        first(), second(), third(), fourth();
    }
    printf("%ld %ld %ld %ld\n", used_ns[0], used_ns[1], used_ns[2], used_ns[3]);
}
