/* crowds threads TOTAL AT_ONCE, or crowds processes TOTAL: each makes ten calls of step. */
#include <pthread.h>
#include <string.h>

#include "cases/check.h"
#include "cases/spin.h"

static pthread_barrier_t all_alive;

KEEP void step(void)
{
    NO_TAIL_CALL();
}

KEEP void *work(void *barrier)
{
    for (int i = 0; i < 10; i++)
        step();
    if (barrier != NULL)
        pthread_barrier_wait(barrier);
    return NULL;
}

static void run_threads(long total, long at_once)
{
    static pthread_t threads[4096];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 18);
    pthread_barrier_init(&all_alive, NULL, (unsigned)at_once);
    for (long done = 0; done < total; done += at_once) {
        for (long i = 0; i < at_once; i++)
            CHECK(pthread_create(&threads[i], &small, work, &all_alive) == 0);
        for (long i = 0; i < at_once; i++)
            pthread_join(threads[i], NULL);
    }
}

int main(int count, char **arguments)
{
    CHECK(count > 2);
    const long total = strtol(arguments[2], NULL, 10);
    if (strcmp(arguments[1], "threads") == 0) {
        run_threads(total, strtol(arguments[3], NULL, 10));
        return 0;
    }
    for (long i = 0; i < total; i++) {
        const pid_t child = fork();
        if (child == 0)
            exit(work(NULL) != NULL);
        CHECK(status_of(child) == 0);
    }
}
