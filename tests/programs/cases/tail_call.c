/* forward jumps to target, so no stack holds it. It is target's caller all the same.
 * build: cc -O2 -g -pg tail_call.c -o tail_call
 * arc: main forward 10
 * arc: forward target 10
 * arc: main target 0
 * total: forward 1.0
 */
#include "spin.h"
static volatile int ms = 49;
KEEP void target(int length)
{
    SPIN_MS(length);
}
KEEP void forward(int length)
{
    target(length + 1);
}
int main(void)
{
    for (int i = 0; i < 10; i++)
        forward(ms);
    puts("ok");
}
