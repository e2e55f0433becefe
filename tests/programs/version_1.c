/* The program whose recording is kept as tests/data/version-1.arcprof. It was built with
 * gcc -O1 -pg -pthread, and must stay as it is. */
#include <arcprof.h>
#include <pthread.h>
#include <time.h>

static volatile long sink;

__attribute__((noinline)) static void step(void)
{
    sink++;
}

__attribute__((noinline)) static void spin(void)
{
    while (clock() < CLOCKS_PER_SEC / 5)
        for (int i = 0; i < 1000000; i++)
            sink++;
}

static void *worker(void *unused)
{
    for (int i = 0; i < 70000; i++)
        step();
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
    arcprof_phase("late");
    for (int i = 0; i < 300; i++)
        step();
    spin();
    return 3;
}
