/* Blocks all signals before creating two CPU-burning workers and a thread that takes every signal
 * with sigwait. That thread must never be handed SIGPROF, and the workers' time should still be
 * sampled.
 * build: cc -O2 -g -pg -pthread blocked_signals.c -o blocked_signals
 * calls: worker 2
 * calls: burn 400
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static sigset_t all;
static int strays, last_stray;

__attribute__((noinline)) void burn(void)
{
    for (long i = 0; i < 2000000; i++)
        __asm__ volatile("" ::: "memory");
}

__attribute__((noinline)) void *worker(void *arg)
{
    for (int i = 0; i < 200; i++)
        burn();
    return arg;
}

static void *signal_thread(void *arg)
{
    int sig;
    while (sigwait(&all, &sig) == 0 && sig != SIGUSR1)
        strays++, last_stray = sig;
    return arg;
}

int main(void)
{
    pthread_t waiter, workers[2];
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    if (pthread_create(&waiter, NULL, signal_thread, NULL))
        return puts("FAIL: pthread_create"), 1;
    for (int t = 0; t < 2; t++)
        if (pthread_create(&workers[t], NULL, worker, NULL))
            return puts("FAIL: pthread_create"), 1;
    for (int t = 0; t < 2; t++)
        pthread_join(workers[t], NULL);
    kill(getpid(),
         SIGUSR1); /* fatal if the profiler has a thread of its own that leaves it unblocked */
    pthread_join(waiter, NULL);
    if (strays)
        return printf("FAIL: sigwait got %d stray signals, the last was %d\n", strays, last_stray),
               1;
    puts("ok");
    return 0;
}
