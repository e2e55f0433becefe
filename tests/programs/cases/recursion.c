/* Two callers enter one cycle. No total may pass 100%, and each caller gets what it caused.
 * build: cc -O2 -g -pg recursion.c -o recursion
 * calls: even 510
 * calls: odd 500
 * total: heavy 0.82
 * total: light 0.18
 * total: even 1.0
 * total: odd 1.0
 */
#include "spin.h"
KEEP void odd(int depth, int ms);
KEEP void even(int depth, int ms)
{
    if (depth == 0)
        SPIN_MS(ms);
    else
        odd(depth - 1, ms);
    NO_TAIL_CALL();
}
KEEP void odd(int depth, int ms)
{
    even(depth - 1, ms);
    NO_TAIL_CALL();
}
KEEP void heavy(void)
{
    even(100, 820);
    NO_TAIL_CALL();
}
KEEP void light(void)
{
    for (int i = 0; i < 9; i++)
        even(100, 20);
    NO_TAIL_CALL();
}
int main(void)
{
    heavy();
    light();
    puts("ok");
}
