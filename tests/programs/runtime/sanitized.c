/* Threads, signals, a jump and a fork: what a sanitizer's runtime also stands in front of. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

#include "cases/check.h"
#include "cases/spin.h"

static KEEP void step(void)
{
    NO_TAIL_CALL();
}

static void *work(void *unused)
{
    for (int i = 0; i < 10000; i++)
        step();
    SPIN_MS(10);
    sigset_t mask;
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0 && !sigismember(&mask, SIGPROF));
    return unused;
}

int main(void)
{
    struct sigaction action;
    CHECK(sigaction(SIGPROF, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
    }
    jmp_buf place;
    if (setjmp(place) == 0)
        longjmp(place, 1);
    const pid_t child = fork();
    if (child == 0)
        _exit(work(NULL) != NULL);
    CHECK(status_of(child) == 0);
}
