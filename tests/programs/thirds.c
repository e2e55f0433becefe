/* Three functions share the time equally, in short turns; `second` does PERCENT of its usual work.
 * usage: thirds ROUNDS PERCENT */
#include <stdint.h>
#include <stdlib.h>

enum { STEPS = 100000 };

static volatile uint64_t sink;

/* Each step waits for the one before, so the speed hardly depends on the core's other thread. */
#define WORK(steps)                                                                                \
    do {                                                                                           \
        uint64_t state = sink;                                                                     \
        for (long i = 0; i < (steps); i++)                                                         \
            state = (state ^ state >> 20) * UINT64_C(6364136223846793005) + __LINE__;              \
        sink = state;                                                                              \
    } while (0)

__attribute__((noinline)) static void first(long steps)
{
    WORK(steps);
}

__attribute__((noinline)) static void second(long steps)
{
    WORK(steps);
}

__attribute__((noinline)) static void third(long steps)
{
    WORK(steps);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const long rounds = strtol(argv[1], NULL, 10), percent = strtol(argv[2], NULL, 10);
    for (long round = 0; round < rounds; round++) {
        /* Turns of varying length cannot keep step with the timer. */
        const long steps = STEPS / 2 + (long)(sink % STEPS);
        first(steps);
        second(steps * percent / 100);
        third(steps);
    }
    return 0;
}
