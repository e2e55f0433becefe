/* Threads, signals, forks, dlopen and dlclose at once, until it is killed. Each counted function
 * also counts itself, in the shared file that the argument names. A plugin is this file with
 * -DSLOT=3 -DNAME=alpha, or 4 and bravo. With -DLIBRARY it is a library that they all call. */
#include <stdatomic.h>

typedef _Atomic long counter;

#define COUNTED(name, slot)                                                                        \
    __attribute__((noinline)) void name(counter *counters)                                         \
    {                                                                                              \
        atomic_fetch_add(&counters[slot], 1);                                                      \
    }

void in_library(counter *counters);

#if defined LIBRARY
COUNTED(in_library, 5)
#elif defined NAME
static COUNTED(NAME, SLOT)

    void run(counter *counters, int calls)
{
    while (calls-- > 0) {
        NAME(counters);
        in_library(counters);
    }
}
#else
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "cases/check.h"

COUNTED(in_thread, 0)
COUNTED(in_handler, 1)
COUNTED(in_child, 2)

static counter *shared;
static void (*volatile through_pointer)(counter *) = in_thread;

static void on_alarm(int number)
{
    (void)number;
    for (int i = 0; i < 50; i++) {
        in_handler(shared);
        in_library(shared);
    }
}

static void *work(void *unused)
{
    for (int i = 0; i < 6000; i++) {
        in_thread(shared);
        through_pointer(shared);
        in_library(shared);
    }
    return unused;
}

static void *start_threads(void *unused)
{
    for (pthread_t thread;; pthread_join(thread, NULL))
        CHECK(pthread_create(&thread, NULL, work, unused) == 0);
}

static void *cycle_plugins(void *first)
{
    for (int turn = first != NULL;; turn++) {
        void *const plugin = dlopen(turn % 2 ? "./libalpha.so" : "./libbravo.so", RTLD_NOW);
        CHECK(plugin != NULL);
        ((void (*)(counter *, int))dlsym(plugin, "run"))(shared, turn % 3 ? 10 : 9000);
        CHECK(dlclose(plugin) == 0);
    }
}

int main(int count, char **arguments)
{
    shared =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, open(arguments[count - 1], O_RDWR), 0);
    CHECK(shared != MAP_FAILED);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
    pthread_t thread;
    for (int i = 0; i < 2; i++) {
        CHECK(pthread_create(&thread, NULL, start_threads, NULL) == 0);
        CHECK(pthread_create(&thread, NULL, cycle_plugins, i ? &thread : NULL) == 0);
    }
    CHECK(write(STDOUT_FILENO, "\n", 1) == 1);
    for (;;) {
        const pid_t child = fork();
        if (child == 0) {
            for (int i = 0; i < 6000; i++)
                in_child(shared);
            _exit(work(NULL) != NULL);
        }
        const int status = status_of(child);
        CHECK(status == 0 || WTERMSIG(status) == SIGKILL);
    }
}
#endif
