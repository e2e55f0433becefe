/* Makes 5 calls of inner as it is loaded, 10 in each step, and 1 as it is unloaded. Each step also
 * calls getppid. With BROKEN it cannot be relocated. */
#include <unistd.h>

#include "cases/spin.h"

static KEEP void inner(void)
{
    NO_TAIL_CALL();
}

__attribute__((constructor)) static void prepare(void)
{
    for (int i = 0; i < 5; i++)
        inner();
}

__attribute__((destructor)) static void leave(void)
{
    inner();
    NO_TAIL_CALL();
}

#ifdef BROKEN
void missing(void);
#else
#define missing()
#endif

void step(void)
{
    getppid();
    missing();
    for (int i = 0; i < 10; i++)
        inner();
}
