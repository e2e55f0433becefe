/* Two threads in the same call-heavy code; one, if there is a second argument. */
#include <pthread.h>
#include <stdio.h>

#include "fib.h"
#include "size.h"

static long size;

static void *run(void *out)
{
    *(long *)out = fib_repeatedly(size);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[2];
    long results[2] = {0};
    int count = argc > 2 ? 1 : 2;
    size = WORK_SIZE(argc, argv);
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, run, &results[i]);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%ld\n", results[0] + results[1]);
}
