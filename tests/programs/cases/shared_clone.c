/* A child of clone(CLONE_VM) runs beside its parent, with the same thread-local memory.
 * build: cc -O2 -g -pg shared_clone.c -o shared_clone
 * calls: main 1
 */
#define _GNU_SOURCE 1
#include <sched.h>
#include <signal.h>

#include "check.h"
#include "spin.h"

void moncontrol(int mode);

static volatile int started;

/* Each call enters the runtime the long way, as a new arc does. */
static inline __attribute__((always_inline)) void keep_entering(void)
{
    for (int i = 0; i < 50000; i++)
        moncontrol(1);
}

KEEP int in_child(void *unused)
{
    started = 1;
    keep_entering();
    return unused != NULL;
}

int main(void)
{
    static _Alignas(16) char stack[1 << 16];
    const pid_t child = clone(in_child, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL);
    while (!started)
        continue;
    keep_entering();
    CHECK(status_of(child) == 0);
    puts("ok");
}
