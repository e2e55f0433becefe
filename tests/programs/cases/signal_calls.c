/* A 10 kHz SIGALRM handler calls instrumented functions, some for the first time, while the main
 * code makes new arcs to the same leaf. The hook must be re-entrant: no crash, and no call lost on
 * either side.
 * build: cc -O2 -g -pg signal_calls.c -o signal_calls
 * calls: main_step 40000
 * calls: handler_step 2000
 * calls: leaf 4002000
 */
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#include "repeat.h"

enum { TICKS = 2000, STEPS = 40000 };
static volatile long from_main, from_handler, last_main, last_handler;
static volatile sig_atomic_t ticks;

__attribute__((noinline)) void leaf(volatile long *counter)
{
    ++*counter;
}

/* 100 functions for each side; each side moves on to unseen ones all through the run. */
#define MAIN_SIDE(n)                                                                               \
    __attribute__((noinline)) void via_##n(void)                                                   \
    {                                                                                              \
        leaf(&from_main);                                                                          \
        last_main = n;                                                                             \
    }
#define HANDLER_SIDE(n)                                                                            \
    __attribute__((noinline)) void via_##n(void)                                                   \
    {                                                                                              \
        leaf(&from_handler);                                                                       \
        last_handler = n;                                                                          \
    }
#define ADDRESS(n) via_##n,
HUNDRED(MAIN_SIDE, 1)
HUNDRED(HANDLER_SIDE, 2)
static void (*volatile main_side[])(void) = {HUNDRED(ADDRESS, 1)},
                       (*volatile handler_side[])(void) = {HUNDRED(ADDRESS, 2)};

__attribute__((noinline)) void main_step(int step)
{
    for (int i = 0; i < 100; i++)
        main_side[step / (STEPS / 100)]();
}

__attribute__((noinline)) void handler_step(void)
{
    handler_side[ticks / (TICKS / 100)]();
    ticks++;
}

static void on_alarm(int sig)
{
    (void)sig;
    if (ticks < TICKS)
        handler_step();
} /* the cap fixes the count */

int main(void)
{
    struct itimerval on = {{0, 100}, {0, 100}}, off = {{0, 0}, {0, 0}};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
    if (setitimer(ITIMER_REAL, &on, NULL) != 0)
        return puts("FAIL: setitimer"), 1;
    for (int step = 0; step < STEPS; step++)
        main_step(step);
    while (ticks < TICKS)
        continue;
    setitimer(ITIMER_REAL, &off, NULL);
    if (from_main != 100L * STEPS || from_handler != TICKS)
        return puts("FAIL: own counters"), 1;
    puts("ok");
    return 0;
}
