/* With -finstrument-functions an inlined function has hooks too, and its caller is the one in the
 * source.
 * build: cc -O2 -g -finstrument-functions inlined.c -o inlined
 * arc: outer middle 1000
 * arc: middle inner 3000
 * arc: main inner 0
 */
#include "spin.h"
#define INLINE static inline __attribute__((always_inline))
static volatile int sink;
INLINE void inner(void)
{
    sink++;
}
INLINE void middle(void)
{
    inner();
    inner();
    inner();
}
KEEP void outer(void)
{
    middle();
}
int main(void)
{
    for (int i = 0; i < 1000; i++)
        outer();
    puts("ok");
}
