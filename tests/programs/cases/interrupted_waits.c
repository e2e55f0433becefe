/* Its waits end early for the signals that it sent, and for no sample.
 * build: cc -O2 -g -pg interrupted_waits.c -o interrupted_waits
 * calls: wait_in_handler 1
 */
#define _GNU_SOURCE 1
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "check.h"
#include "spin.h"

/* Its mask holds a sample back, until a wait lifts that. */
KEEP void wait_in_handler(int number)
{
    (void)number;
    const struct timespec moment = {0, 1000000};
    sigset_t none;
    sigemptyset(&none);
    SPIN_MS(30);
    CHECK(ppoll(NULL, 0, &moment, &none) == 0);
    SPIN_MS(30);
    CHECK(pselect(0, NULL, NULL, NULL, &moment, &none) == 0);
    SPIN_MS(30);
    CHECK(epoll_pwait(epoll_create1(0), &(struct epoll_event){0}, 1, 1, &none) == 0);
}

static void do_nothing(int number)
{
    (void)number;
}

static void own_sigprof_ends_a_read(void)
{
    int ends[2];
    timer_t timer;
    char byte;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
    CHECK(pipe(ends) == 0 && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){{0, 5000000}, {0, 5000000}}, NULL);
    alarm(60);
    CHECK(read(ends[0], &byte, 1) == -1 && errno == EINTR);
    timer_delete(timer);
}

int main(void)
{
    struct sigaction action = {.sa_handler = wait_in_handler};
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
    own_sigprof_ends_a_read();
    puts("ok");
}
