/* Nearly all the time is in malloc and free, which have neither hooks nor frame pointers.
 * build: cc -O2 -g -pg in_libc.c -o in_libc
 * calls: churn 3
 * total: small 0.17
 * total: medium 0.33
 * total: large 0.50
 * total: main 1.0
 */
#include "spin.h"
#include <stdlib.h>
KEEP void churn(long ms)
{
    for (clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000); clock() < end;)
        for (int i = 0; i < 10000; i++) {
            void *volatile block = malloc(2000);
            free(block);
        }
}
KEEP void small(void)
{
    churn(200);
    NO_TAIL_CALL();
}
KEEP void medium(void)
{
    churn(400);
    NO_TAIL_CALL();
}
KEEP void large(void)
{
    churn(600);
    NO_TAIL_CALL();
}
int main(void)
{
    small();
    medium();
    large();
    puts("ok");
}
