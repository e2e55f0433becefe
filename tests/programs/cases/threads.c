/* Four threads race through one function; no call may be lost, and each thread is sampled.
 * build: cc -O2 -g -pg -pthread threads.c -o threads
 * calls: tick 8000000
 * arc: worker tick 8000000
 * self: crunch 0.97
 */
#include "spin.h"
#include <pthread.h>
KEEP void tick(void)
{
    NO_TAIL_CALL();
}
KEEP void crunch(void)
{
    SPIN_MS(400);
}
static KEEP void *worker(void *unused)
{
    for (int i = 0; i < 2000000; i++)
        tick();
    crunch();
    return unused;
}
int main(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, worker, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    puts("ok");
}
