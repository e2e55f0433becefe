/* Few calls, fifty frames down: what is left of the profiler's cost is the sampling. */
#include <stdint.h>
#include <stdio.h>

#include "size.h"

__attribute__((noinline)) static uint64_t descend(int depth, long steps)
{
    uint64_t state = 1;
    if (depth > 0) {
        state = descend(depth - 1, steps);
    } else {
        for (long i = 0; i < steps; i++)
            state = (state ^ state >> 7) * 6364136223846793005U + 1;
    }
    __asm__ volatile("" : "+r"(state));
    return state;
}

int main(int argc, char **argv)
{
    printf("%d\n", (int)descend(50, 1000000 * WORK_SIZE(argc, argv)));
}
