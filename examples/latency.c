/* A store answers 5,000 requests, and compacts itself after every thousandth.
 *
 * Lesson: a mean hides the tail. The median of handle_request is microseconds and so is its p99,
 * but its max is milliseconds. The row of compact, called 5 times, says why.
 *
 * Hooks: -finstrument-functions
 * $ ARCPROF_MODE=time ./latency
 * $ gprof-report --brief --flat-profile --top=4
 */
#include <stdio.h>

enum { REQUESTS = 5000, COMPACT_EVERY = 1000, SLOTS = 1 << 22, PAGE = 1 << 13 };

static unsigned slots[SLOTS];

static unsigned update_page(unsigned key)
{
    unsigned sum = key;
    for (int i = 0; i < PAGE; i++)
        slots[i] = sum = sum * 31 + slots[i];
    return sum;
}

static void compact(void)
{
    for (int i = 1; i < SLOTS; i++)
        slots[i] += slots[i - 1] / 3;
}

static unsigned handle_request(unsigned key)
{
    if (key % COMPACT_EVERY == 0)
        compact();
    return update_page(key);
}

int main(void)
{
    unsigned sum = 0;
    for (unsigned key = 1; key <= REQUESTS; key++)
        sum += handle_request(key);
    printf("checksum %u\n", sum);
    return 0;
}
