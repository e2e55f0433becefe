/* Alternates work with waits that no flag restarts, in two threads. None may be cut short.
 * build: cc -O2 -g -pg -pthread no_eintr.c -o no_eintr
 * calls: burn 600
 */
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "check.h"
#include "spin.h"

KEEP void burn(void)
{
    SPIN_MS(0.5);
}

static void *work(void *unused)
{
    const int events = epoll_create1(0);
    struct epoll_event event;
    for (int i = 0; i < 100; i++) {
        burn();
        CHECK(nanosleep(&(struct timespec){0, 200000}, NULL) == 0);
        burn();
        CHECK(select(0, NULL, NULL, NULL, &(struct timeval){0, 200}) == 0);
        burn();
        CHECK(i % 2 ? poll(NULL, 0, 1) == 0 : epoll_wait(events, &event, 1, 1) == 0);
    }
    return unused;
}

int main(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, NULL) == 0);
    work(NULL);
    pthread_join(thread, NULL);
    puts("ok");
}
