/* Installs its own SIGPROF handler and a 25 Hz ITIMER_PROF, then stops the timer and restores
 * SIG_DFL. It must get only the signals it asked for, at about that rate, and call counts must stay
 * exact.
 * build: cc -O2 -g -pg own_sigprof.c -o own_sigprof
 * calls: burn 30
 */
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>

static volatile sig_atomic_t ticks;
static void on_prof(int sig)
{
    (void)sig;
    ticks++;
}

/* Uses 25 ms of CPU time, whatever the speed of the machine. */
__attribute__((noinline)) void burn(void)
{
    struct timespec from, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &from);
    do {
        for (long i = 0; i < 1000000; i++)
            __asm__ volatile("" ::: "memory");
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - from.tv_sec) * 1000000000L + now.tv_nsec - from.tv_nsec < 25000000);
}

int main(void)
{
    struct sigaction action = {.sa_handler = on_prof, .sa_flags = SA_RESTART};
    struct itimerval on = {{0, 40000}, {0, 40000}}, off = {{0, 0}, {0, 0}};

    sigaction(SIGPROF, &action, NULL);
    for (int i = 0; i < 3; i++)
        burn();
    int before = ticks;
    setitimer(ITIMER_PROF, &on, NULL);
    for (int i = 0; i < 24; i++)
        burn(); /* 600 ms: 15 ticks */
    setitimer(ITIMER_PROF, &off, NULL);
    int during = ticks - before;
    signal(SIGPROF, SIG_DFL); /* from here a stray SIGPROF is fatal */
    for (int i = 0; i < 3; i++)
        burn();

    if (before != 0 || during < 8 || during > 22) {
        printf("FAIL: %d ticks before arming (want 0), %d while armed (want about 15)\n", before,
               during);
        return 1;
    }
    puts("ok");
    return 0;
}
