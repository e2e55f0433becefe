/* Forks in every way that Linux has, from a parent whose calls are hot and whose other thread is
 * busy, and in a signal handler that returns. Calls before a fork count once.
 * build: cc -O2 -g -pg -pthread raw_forks.c -o raw_forks
 * arc: count_to step 70000
 * calls: after_handler 100
 */
#define _GNU_SOURCE 1
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "check.h"
#include "spin.h"

static volatile sig_atomic_t stop, forked_in_handler, handler_forks;

KEEP void step(void)
{
    NO_TAIL_CALL();
}

KEEP void busy(void)
{
    NO_TAIL_CALL();
}

KEEP void after_handler(void)
{
    NO_TAIL_CALL();
}

KEEP int count_to(void *unused)
{
    for (int i = 0; i < 10000; i++)
        step();
    return unused != NULL;
}

static void *keep_busy(void *unused)
{
    while (!stop)
        busy();
    return unused;
}

static void finish_child(pid_t child)
{
    if (child == 0)
        _exit(count_to(NULL));
    CHECK(status_of(child) == 0);
}

static void on_alarm(int number)
{
    (void)number;
    if (forked_in_handler || handler_forks == 100)
        return;
    const pid_t child = fork();
    forked_in_handler = child == 0;
    if (child != 0)
        CHECK(status_of(child) == 0 && ++handler_forks);
    if (child != 0)
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 200}}, NULL);
}

int main(void)
{
    static _Alignas(16) char stack[1 << 16];
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, keep_busy, NULL) == 0);
    count_to(NULL);
    finish_child(fork());
    finish_child(_Fork());
    finish_child((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
    CHECK(status_of(clone(count_to, stack + sizeof stack, SIGCHLD, NULL)) == 0);
    CHECK(status_of(clone(count_to, stack + sizeof stack, CLONE_VM | CLONE_VFORK, NULL)) == 0);
    count_to(NULL);
    stop = 1;
    pthread_join(thread, NULL);

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    raise(SIGALRM);
    while (handler_forks < 100 && !forked_in_handler)
        busy();
    if (forked_in_handler) {
        after_handler();
        _exit(0);
    }
    puts("ok");
}
