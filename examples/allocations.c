/* Three functions that do next to nothing themselves.
 *
 * Lesson: read the total, not only the self time. The flat profile is all malloc and free, which
 * you cannot change; the call graph says whose they are. Each function is called once, and they
 * cause about 60%, 30% and 10% of the time. */
#include <stdio.h>
#include <stdlib.h>

enum { SLOTS = 256, UNIT = 1000000 };

static void *slots[SLOTS];

/* Blocks of this size are too large for malloc's per-thread cache. */
static inline __attribute__((always_inline)) void churn(long count)
{
    for (long i = 0; i < count; i++) {
        void **slot = &slots[i * 97 % SLOTS];
        free(*slot);
        *slot = malloc(1100 + i % 61 * 48);
    }
}

static void parse(void)
{
    churn(6L * UNIT);
}

static void transform(void)
{
    churn(3L * UNIT);
}

static void print(void)
{
    churn(UNIT);
}

int main(void)
{
    parse();
    transform();
    print();
    for (int i = 0; i < SLOTS; i++)
        free(slots[i]);
    puts("done");
    return 0;
}
