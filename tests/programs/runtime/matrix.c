/* Known counts from constructors, threads, callbacks, recursion and hot calls, for any build. */
#include <pthread.h>

#include "cases/check.h"
#include "cases/spin.h"

static volatile long sink;

KEEP void leaf(void)
{
    sink++;
}

KEEP void through_pointer(void)
{
    sink++;
}

KEEP void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    NO_TAIL_CALL();
}

KEEP void *worker(void *unused)
{
    void (*volatile pointer)(void) = through_pointer;
    for (int i = 0; i < 10000; i++) {
        leaf();
        pointer();
        descend(3);
    }
    return unused;
}

__attribute__((constructor, destructor)) KEEP void around(void)
{
    leaf();
    NO_TAIL_CALL();
}

int main(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, worker, NULL) == 0);
    worker(NULL);
    pthread_join(thread, NULL);
    SPIN_UNTIL_SAMPLED();
    puts("ok");
}
