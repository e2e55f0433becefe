/* 400 ms asleep, 300 ms reading from a slow pipe and 300 ms computing, beside a thread that waits
 * for a lock all the while. With an argument, it then hangs in poll until it is killed. */
#include <poll.h>
#include <pthread.h>

#include "cases/check.h"
#include "cases/spin.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

KEEP void sleeping(void)
{
    for (int i = 0; i < 4; i++)
        CHECK(usleep(100000) == 0);
}

KEEP void reading(void)
{
    /* NOLINTNEXTLINE(cert-env33-c) */
    FILE *const slow = popen("sleep 0.3", "r");
    CHECK(slow != NULL && getc(slow) == EOF && !ferror(slow) && pclose(slow) == 0);
}

KEEP void computing(void)
{
    for (const double end = now() + 0.3; now() < end;)
        continue;
}

KEEP void *locking(void *unused)
{
    CHECK(pthread_mutex_lock(&lock) == 0);
    return unused;
}

KEEP void hanging(void)
{
    CHECK(poll(NULL, 0, -1) == 0);
}

/* Prints how long each part really took, which a crowded machine stretches. */
int main(int count, char **arguments)
{
    pthread_t thread;
    pthread_mutex_lock(&lock);
    CHECK(pthread_create(&thread, NULL, locking, arguments) == 0);
    void (*const parts[])(void) = {sleeping, reading, computing};
    for (int i = 0; i < 3; i++) {
        const double start = now();
        parts[i]();
        printf("%f ", now() - start);
    }
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
    puts("");
    fflush(stdout);
    if (count > 1)
        hanging();
}
