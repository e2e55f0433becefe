/* Each of libc's waits must last as long as it was asked to, end as it does unprofiled, and still
 * be ended by a signal of the program's own. */
#define _GNU_SOURCE 1
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/sem.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <termios.h>
#include <threads.h>
#include <time.h>

#include "cases/check.h"

enum { MS = 20, US = MS * 1000, NS = US * 1000 };

static const struct timespec length = {0, NS};
static char buffer[1 << 22];

static double now_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

/* A socket's time-out is counted in ticks, and may be short by one. */
#define LASTS(condition)                                                                           \
    do {                                                                                           \
        const double start = now_ms();                                                             \
        CHECK((condition) && now_ms() - start >= MS - 10);                                         \
    } while (0)
#define FAILS(call, error) LASTS((call) == -1 && errno == (error))
#define UNTIL_ALARM(call)                                                                          \
    FAILS((setitimer(ITIMER_REAL, &(struct itimerval){{0, US}, {0, US}}, NULL), (call)), EINTR)

static const struct timespec *soon(clockid_t clock)
{
    static struct timespec end;
    clock_gettime(clock, &end);
    end.tv_sec += (end.tv_nsec + NS) / 1000000000;
    end.tv_nsec = (end.tv_nsec + NS) % 1000000000;
    return &end;
}

static void sleeps_and_polls(void)
{
    LASTS(usleep(US) == 0);
    LASTS(nanosleep(&length, NULL) == 0);
    LASTS(thrd_sleep(&length, NULL) == 0);
    LASTS(clock_nanosleep(CLOCK_MONOTONIC, 0, &length, NULL) == 0);
    LASTS(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, soon(CLOCK_REALTIME), NULL) == 0);
    CHECK(nanosleep(&(struct timespec){0, -1}, NULL) == -1 && errno == EINVAL);

    int ends[2];
    CHECK(pipe(ends) == 0);
    struct pollfd polled[] = {{.fd = ends[0], .events = POLLIN}};
    volatile nfds_t one = 1;
    LASTS(poll(polled, one, MS) == 0);
    LASTS(ppoll(polled, one, &length, NULL) == 0);
    struct timeval timeout = {0, US};
    LASTS(select(0, NULL, NULL, NULL, &timeout) == 0 && timeout.tv_usec == 0);
    LASTS(pselect(0, NULL, NULL, NULL, &length, NULL) == 0);
    struct epoll_event event;
    LASTS(epoll_wait(epoll_create1(0), &event, 1, MS) == 0);
    LASTS(epoll_pwait(epoll_create1(0), &event, 1, MS, NULL) == 0);

    sem_t semaphore;
    sem_init(&semaphore, 0, 0);
    FAILS(sem_timedwait(&semaphore, soon(CLOCK_REALTIME)), ETIMEDOUT);
    FAILS(sem_clockwait(&semaphore, CLOCK_MONOTONIC, soon(CLOCK_MONOTONIC)), ETIMEDOUT);
}

static void *drain(void *fd)
{
    for (char part[1 << 16]; read(*(int *)fd, part, sizeof part) > 0;)
        usleep(300);
    return NULL;
}

static void transfers(void)
{
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    const struct timeval timeout = {0, US};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    volatile size_t one = 1;
    FAILS(read(ends[0], buffer, one), EAGAIN);
    FAILS(recv(ends[0], buffer, one, 0), EAGAIN);
    LASTS(write(ends[0], buffer, sizeof buffer) > 0);
    FAILS(send(ends[0], buffer, 1, 0), EAGAIN);

    pthread_t thread;
    CHECK(pipe(ends) == 0 && pthread_create(&thread, NULL, drain, &ends[0]) == 0);
    CHECK(write(ends[1], buffer, sizeof buffer) == sizeof buffer);
    close(ends[1]);
    pthread_join(thread, NULL);
    CHECK(read(open("/dev/urandom", O_RDONLY), buffer, sizeof buffer) == sizeof buffer);
    CHECK(pread(open("/dev/urandom", O_RDONLY), buffer, sizeof buffer, 0) == sizeof buffer);
}

static void terminal_read(void)
{
    const int screen = posix_openpt(O_RDWR | O_NOCTTY);
    CHECK(screen >= 0 && unlockpt(screen) == 0);
    const int terminal = open(ptsname(screen), O_RDWR | O_NOCTTY);
    CHECK(tcsetattr(terminal, TCSANOW, &(struct termios){.c_cc[VTIME] = 1}) == 0);
    alarm(60);
    LASTS(read(terminal, buffer, 1) == 0);
    alarm(0);
}

static void on_alarm(int number)
{
    (void)number;
}

static void signal_waits(void)
{
    sigset_t none, all, some;
    sigemptyset(&none);
    sigemptyset(&some);
    sigaddset(&some, SIGUSR1);
    sigfillset(&all);
    FAILS(sigtimedwait(&some, NULL, &length), EAGAIN);
    sigprocmask(SIG_SETMASK, &all, NULL);
    FAILS(sigtimedwait(&all, NULL, &length), EAGAIN);
    LASTS(poll(&(struct pollfd){.fd = signalfd(-1, &all, 0), .events = POLLIN}, 1, MS) == 0);
    sigprocmask(SIG_SETMASK, &none, NULL);

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    UNTIL_ALARM(pause());
    UNTIL_ALARM(sigsuspend(&none));
    UNTIL_ALARM(sigwaitinfo(&some, NULL));
    UNTIL_ALARM(poll(NULL, 0, -1));
    struct timespec left;
    UNTIL_ALARM(nanosleep(&(struct timespec){100, 0}, &left));
    CHECK(left.tv_sec > 90 && left.tv_sec < 100 && sleep(100) > 90);
}

static void *sleep_for_ever(void *unused)
{
    while (unused == NULL)
        sleep(1000);
    return unused;
}

int main(void)
{
    sleeps_and_polls();
    transfers();
    terminal_read();
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, sleep_for_ever, NULL) == 0 && usleep(US) == 0);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, NULL) == 0);
    signal_waits();
    puts("ok");
}
