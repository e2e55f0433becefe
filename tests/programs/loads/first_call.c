/* Eight threads make their first call of a -pg library at once, and it calls getppid. */
#include <pthread.h>

#include "cases/check.h"
#include "cases/spin.h"

enum { THREADS = 8 };

void enter(void);

#ifdef LIBRARY
void enter(void)
{
    getppid();
    NO_TAIL_CALL();
}
#else
static pthread_barrier_t start;

static void *run(void *unused)
{
    pthread_barrier_wait(&start);
    enter();
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, run, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
#endif
