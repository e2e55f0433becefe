/* Calls malloc ROUNDS times from `grow`, and 14 times from `label`. Its time goes to the calls that
 * strdup makes to malloc, which no count sees. `order` is entered only from qsort. */
#include <stdlib.h>
#include <string.h>

static void *volatile kept;

__attribute__((noinline)) void grow(int rounds)
{
    for (int i = 0; i < rounds; i++)
        free(kept = malloc(16));
}

__attribute__((noinline)) void label(void)
{
    kept = malloc(8);
    kept = NULL;
}

__attribute__((noinline)) void copy(void)
{
    for (int i = 0; i < 3000000; i++)
        free(kept = strdup("text"));
}

__attribute__((noinline)) void sort(int depth);

static int order(const void *left, const void *right)
{
    sort(0);
    return *(const int *)left - *(const int *)right;
}

void sort(int depth)
{
    int pair[] = {2, 1};
    if (depth > 0)
        qsort(pair, 2, sizeof *pair, order);
    kept = NULL;
}

int main(int argc, char **argv)
{
    grow(argc > 1 ? (int)strtol(argv[1], NULL, 10) : 3000);
    for (int i = 0; i < 14; i++)
        label();
    copy();
    sort(1);
    return 0;
}
