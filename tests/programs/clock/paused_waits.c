/* Works for long enough to get the offbeat timer, and then waits in each of the ways that have a
 * wrapper. Every wait outlasts the timer's period, so a timer that ran on would cut it short. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/time.h>
#include <threads.h>

#include "cases/check.h"
#include "cases/spin.h"

enum { WAIT_MS = 12, WAIT_US = 1000 * WAIT_MS, WAIT_NS = 1000 * WAIT_US };

static volatile sig_atomic_t alarms;
static char data[8 << 20];

static void on_alarm(int number)
{
    alarms++;
}

static long wakings(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

static void sleep_and_poll(void)
{
    const struct timespec length = {0, WAIT_NS};
    const int set = epoll_create1(0);
    struct epoll_event event;
    sigset_t none;
    sigemptyset(&none);
    CHECK(nanosleep(&length, NULL) == 0);
    CHECK(clock_nanosleep(CLOCK_MONOTONIC, 0, &length, NULL) == 0);
    CHECK(thrd_sleep(&length, NULL) == 0);
    CHECK(usleep(WAIT_US) == 0);
    CHECK(poll(NULL, 0, WAIT_MS) == 0);
    CHECK(ppoll(NULL, 0, &length, NULL) == 0);
    CHECK(select(0, NULL, NULL, NULL, &(struct timeval){0, WAIT_US}) == 0);
    CHECK(pselect(0, NULL, NULL, NULL, &length, NULL) == 0);
    CHECK(epoll_wait(set, &event, 1, WAIT_MS) == 0);
    CHECK(epoll_pwait(set, &event, 1, WAIT_MS, NULL) == 0);
    CHECK(sigtimedwait(&none, NULL, &length) == -1 && errno == EAGAIN);

    const long before = wakings();
    CHECK(ppoll(NULL, 0, &(struct timespec){0, 3 * WAIT_NS}, &none) == 0);
    CHECK(wakings() - before <= 1);
}

static void wait_for_events(void)
{
    sem_t never;
    struct timespec end;
    sem_init(&never, 0, 0);
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += (end.tv_nsec + WAIT_NS) / 1000000000;
    end.tv_nsec = (end.tv_nsec + WAIT_NS) % 1000000000;
    CHECK(sem_timedwait(&never, &end) == -1 && errno == ETIMEDOUT);

    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, WAIT_US}, {0, WAIT_US}}, NULL);
    pause();
    CHECK(alarms != 0);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

static void transfer(int to_slow_reader)
{
    CHECK(write(to_slow_reader, data, 1 << 17) == 1 << 17);
    CHECK(getrandom(data, sizeof data, 0) == sizeof data);
    const int device = open("/dev/urandom", O_RDWR);
    CHECK(pread(device, data, sizeof data, 0) == sizeof data);
    CHECK(pwrite(device, data, sizeof data, 0) == sizeof data);
}

int main(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    const pid_t reader = fork();
    if (reader == 0) {
        close(ends[1]);
        poll(&(struct pollfd){ends[0], POLLIN}, 1, -1);
        usleep(WAIT_US);
        while (read(ends[0], data, sizeof data) > 0) {
        }
        return 0;
    }
    SPIN_MS(100);
    sleep_and_poll();
    wait_for_events();
    transfer(ends[1]);
    close(ends[1]);
    SPIN_MS(60);
    return status_of(reader);
}
