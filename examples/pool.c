/* Four workers take jobs from one queue.
 *
 * Lesson: every thread is counted and timed, and the counts stay exact while they race. One job in
 * a hundred is a big one, and those take two thirds of the time. Try `gprof-report --threads` for
 * each worker's part, and `arcprof --clock=wall ./pool` to see main wait. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE 1
#endif
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { WORKERS = 4, JOBS = 2000, SMALL = 1000, BIG = 198 * SMALL };

static atomic_int next_job;
static atomic_long total_steps;

/* How long the Collatz sequence from `n` is. */
static int count_steps(unsigned long n)
{
    int steps = 0;
    for (; n > 1; steps++)
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    return steps;
}

static void search(long count)
{
    long steps = 0;
    for (long i = 0; i < count; i++)
        steps += count_steps(1 + i % SMALL);
    total_steps += steps;
}

static void run_small_job(void)
{
    search(SMALL);
}

static void run_big_job(void)
{
    search(BIG);
}

static void *work(void *name)
{
    pthread_setname_np(pthread_self(), name);
    for (int job; (job = next_job++) < JOBS;) {
        if (job % 100 == 0)
            run_big_job();
        else
            run_small_job();
    }
    return NULL;
}

int main(void)
{
    static char names[WORKERS][16];
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        snprintf(names[i], sizeof names[i], "worker-%d", i);
        if (pthread_create(&workers[i], NULL, work, names[i]) != 0)
            return 1;
    }
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    printf("%ld steps\n", (long)total_steps);
    return 0;
}
