/* Takes a backtrace at every instruction of some hot calls, by the processor's trap flag, and
 * prints how many did not reach main. Under --count those instructions are in each kind of stub. */
#define _GNU_SOURCE 1
#include <execinfo.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>

#include "cases/check.h"
#include "cases/spin.h"
#include "short_functions.h"

enum { TRAP_FLAG = 0x100, FRAME_LIMIT = 32, HOT = 20000 };

static void *volatile in_main;
static volatile bool stepping;
static volatile long steps, lost;

static void on_step(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    greg_t *const flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
    *flags = stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
    void *frames[FRAME_LIMIT];
    int found = 0;
    for (int i = backtrace(frames, FRAME_LIMIT); i-- > 0;)
        found += frames[i] == in_main;
    steps++;
    lost += found != 1;
}

KEEP static long call_each(long x)
{
    static long (*const volatile pointers[])(long) = {identity,  clamp, early_return, forward,
                                                      bit_count, pick,  widen,        halve};
    long sum = identity(x) + clamp(x) + early_return(x) + forward(x) + bit_count(x) + pick(x) +
               widen(x) + halve(x) + strtol("1", NULL, 10);
    for (size_t i = 0; i < sizeof pointers / sizeof pointers[0]; i++)
        sum += pointers[i](x) + pointers[i](x + 1);
    return sum;
}

KEEP static void step_through(void)
{
    in_main = __builtin_return_address(0);
    stepping = true;
    raise(SIGUSR1);
    for (long x = 0; x < 4; x++)
        call_each(x);
    stepping = false;
    NO_TAIL_CALL();
}

int main(void)
{
    void *frame;
    const struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
    CHECK(sigaction(SIGTRAP, &action, NULL) == 0 && sigaction(SIGUSR1, &action, NULL) == 0);
    CHECK(backtrace(&frame, 1) == 1);
    for (long x = 0; x < HOT; x++)
        call_each(x);
    step_through();
    printf("%d %ld\n", steps > 500, lost);
}
