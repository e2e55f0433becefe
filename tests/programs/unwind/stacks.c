/* Spends its time on a stack of the kind that its argument names. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "cases/spin.h"

enum { BUSY_MS = 200 };

KEEP void busy(void)
{
    SPIN_MS(BUSY_MS);
}

KEEP void descend(long depth)
{
    if (depth > 1)
        descend(depth - 1);
    else
        busy();
    NO_TAIL_CALL();
}

KEEP void handler(int number)
{
    (void)number;
    busy();
    NO_TAIL_CALL();
}

KEEP void signal_self(void)
{
    static char stack[1 << 17];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    NO_TAIL_CALL();
}

KEEP void coroutine(void)
{
    descend(3);
    NO_TAIL_CALL();
}

KEEP void switch_context(void)
{
    static char stack[1 << 16];
    static ucontext_t here, there;
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    there.uc_link = &here;
    makecontext(&there, coroutine, 0);
    swapcontext(&here, &there);
}

KEEP void read_clock(void)
{
    struct timespec now;
    while (clock() < CLOCKS_PER_SEC / 1000 * BUSY_MS)
        for (int i = 0; i < 10000; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    if (strcmp(argv[1], "signal") == 0)
        signal_self();
    else if (strcmp(argv[1], "context") == 0)
        switch_context();
    else if (strcmp(argv[1], "vdso") == 0)
        read_clock();
    else
        descend(strtol(argv[1], NULL, 10));
    return 0;
}
