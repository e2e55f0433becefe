/* Works for long enough to get the offbeat timer, and then does one thing that its signal would
 * disturb. A macro chooses which, since the profiler goes by what the file holds and imports. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "cases/check.h"
#include "cases/spin.h"

static const struct timespec length = {0, 12000000};

#if defined INSTRUCTION
static void act(void)
{
#ifdef __x86_64__
    long result = SYS_nanosleep;
    __asm__ volatile("syscall" : "+a"(result) : "D"(&length), "S"(0L) : "rcx", "r11", "memory");
#else
    register long number __asm__("x8") = SYS_nanosleep, left __asm__("x1") = 0;
    register long result __asm__("x0") = (long)&length;
    __asm__ volatile("svc 0" : "+r"(result) : "r"(number), "r"(left) : "memory");
#endif
    CHECK(result == 0);
}

#elif defined SYSCALL
static void act(void)
{
    CHECK(syscall(SYS_nanosleep, &length, NULL) == 0);
}

#elif defined LOOKED_UP
static void act(void)
{
    __typeof__(nanosleep) *const own = dlsym(dlopen("libc.so.6", RTLD_NOW), "nanosleep");
    CHECK(own(&length, NULL) == 0);
}

#elif defined GENERATED
static void act(void)
{
#ifdef __x86_64__
    static const unsigned char code[] = {0xb8, SYS_nanosleep, 0, 0, 0, 0x0f, 0x05, 0xc3};
#else
    static const unsigned code[] = {0xd2800008 | SYS_nanosleep << 5, 0xd4000001, 0xd65f03c0};
#endif
    char *const page =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < sizeof code; i++)
        page[i] = ((const volatile char *)code)[i];
    __builtin___clear_cache(page, page + sizeof code);
    CHECK(((long (*)(const void *, void *))page)(&length, NULL) == 0);
}

#elif defined OWN_SOCKET
static void act(void)
{
    int ends[2];
    const struct timeval timeout = {0, length.tv_nsec / 1000};
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    CHECK(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0);
    CHECK(fgetc(fdopen(ends[0], "r")) == EOF && errno == EAGAIN);
}

#elif defined INHERITED_SOCKET
static void act(void)
{
    CHECK(getchar() == EOF && errno == EAGAIN);
}

#elif defined LONG_READ
static void act(void)
{
    static char data[8 << 20];
    const struct iovec whole = {data, sizeof data};
    CHECK(preadv(open("/dev/urandom", O_RDONLY), &whole, 1, 0) == sizeof data);
}

#elif defined FILTER
static void act(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_timer_settime, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter}) == 0);
    CHECK(nanosleep(&length, NULL) == 0);
}

#elif defined JOIN
static void *sleep_long(void *unused)
{
    usleep(200000);
    return unused;
}

/* The kernel restarts this wait. The thread may be woken in it a few times, but not in each of
 * its many periods. */
static void act(void)
{
    pthread_t thread;
    struct rusage before, after;
    CHECK(pthread_create(&thread, NULL, sleep_long, NULL) == 0);
    getrusage(RUSAGE_THREAD, &before);
    CHECK(pthread_join(thread, NULL) == 0);
    getrusage(RUSAGE_THREAD, &after);
    CHECK(after.ru_nvcsw - before.ru_nvcsw <= 10);
}

#elif defined INTERRUPTED
static volatile sig_atomic_t interrupted;

static void on_interrupt(int number)
{
    interrupted = 1;
}

static void set_handler(void)
{
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_interrupt}, NULL) == 0);
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

__attribute__((constructor)) static void prepare(void)
{
    pthread_t thread;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (strcmp(INTERRUPTED, "threads") == 0)
        pthread_create(&thread, NULL, idle, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (strcmp(INTERRUPTED, "late") != 0)
        set_handler();
}

static void send_after(int number, long first_us, long period_us)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number};
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){{0, period_us * 1000}, {0, first_us * 1000}}, 0);
}

/* While the process is stopped in its wait, a sample and its own signal both become pending. The
 * sample is delivered first, and has the wait restarted. */
static void act(void)
{
    if (strcmp(INTERRUPTED, "late") == 0)
        set_handler();
    sem_t never;
    sem_init(&never, 0, 0);
    alarm(5);
    send_after(SIGCONT, 40000, 40000);
    send_after(SIGUSR1, 20000, 0);
    send_after(SIGSTOP, 200, 0);
    CHECK(interrupted || (sem_wait(&never) == -1 && errno == EINTR));
}

#else
static void act(void)
{
    CHECK(nanosleep(&length, NULL) == 0);
}
#endif

int main(void)
{
    SPIN_MS(80);
    act();
}
