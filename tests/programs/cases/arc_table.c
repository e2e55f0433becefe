/* 200 indirect call sites each call 200 callees: 40000 distinct arcs from a few kilobytes of text.
 * The arc table must grow with the arcs seen instead of being sized from the text.
 * build: cc -O2 -g -pg arc_table.c -o arc_table
 * calls: all_sites 600
 * calls: callee_100 600
 * calls: callee_199 600
 * calls: callee_299 600
 */
#include <stdio.h>

#include "repeat.h"

#define EACH(M) HUNDRED(M, 1) HUNDRED(M, 2) /* 100 to 299 */

static volatile long hits[300];

#define DEFINE(n)                                                                                  \
    __attribute__((noinline)) void callee_##n(void)                                                \
    {                                                                                              \
        hits[n]++;                                                                                 \
    }
EACH(DEFINE)

#define ADDRESS(n) callee_##n,
static void (*volatile table[])(void) = {EACH(ADDRESS)};

/* The store keeps the sites apart, so that a table with coarse buckets sees them as distinct too.
 */
#define SITE(n)                                                                                    \
    callee();                                                                                      \
    hits[0] += (n);
__attribute__((noinline)) void all_sites(void (*callee)(void))
{
    EACH(SITE)
}

int main(void)
{
    for (int round = 0; round < 3; round++)
        for (int i = 0; i < 200; i++)
            all_sites(table[i]);
    for (int n = 100; n < 300; n++)
        if (hits[n] != 600)
            return printf("FAIL: callee_%d ran %ld times\n", n, hits[n]), 1;
    puts("ok");
    return 0;
}
