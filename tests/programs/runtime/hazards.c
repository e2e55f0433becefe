/* Counts 1,000 calls of step, meets the hazard that its argument names, counts 1,000 more on 400
 * new arcs in 40 threads, so that the recording must grow, and ends with status 7. */
#define _GNU_SOURCE 1
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "cases/check.h"
#include "cases/forbid.h"
#include "cases/spin.h"

enum { NOBODY = 65534, STATUS = 7 };

KEEP void step(void)
{
    NO_TAIL_CALL();
}

static void *from_many_sites(void *unused)
{
#define FIVE(x) x x x x x
    FIVE(FIVE(step();))
    return unused;
}

static void grow(void)
{
    for (int i = 0; i < 40; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, from_many_sites, NULL) == 0);
        pthread_join(thread, NULL);
    }
    SPIN_UNTIL_SAMPLED();
}

static void *exit_here(void *unused)
{
    exit(unused == NULL ? STATUS : 1);
}

static void meet(const char *hazard)
{
    if (strcmp(hazard, "wait") == 0) {
        CHECK(write(STDOUT_FILENO, "\n", 1) == 1 && getchar() == '\n');
    } else if (strcmp(hazard, "no-timers") == 0) {
        forbid(SYS_timer_create);
    } else if (strcmp(hazard, "no-descriptors") == 0) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64});
        while (dup(STDIN_FILENO) >= 0)
            continue;
    } else if (strcmp(hazard, "stderr-reused") == 0) {
        CHECK(close(STDERR_FILENO) == 0 && creat("own-data", 0600) == STDERR_FILENO);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
    } else if (strcmp(hazard, "chroot") == 0) {
        CHECK(chroot("jail") == 0 && chdir("/") == 0);
    } else if (strcmp(hazard, "worker") == 0 || strcmp(hazard, "late-worker") == 0) {
        if (strcmp(hazard, "late-worker") == 0)
            CHECK(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
        const pid_t worker = fork();
        if (worker != 0)
            exit(WTERMSIG(status_of(worker)) == SIGKILL ? STATUS : 1);
        CHECK(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    }
}

static void end(const char *how)
{
    pthread_t thread;
    meet(how);
    if (strcmp(how, "_exit") == 0)
        _exit(STATUS);
    if (strcmp(how, "exit_group") == 0)
        syscall(SYS_exit_group, STATUS);
    if (strcmp(how, "quick_exit") == 0)
        quick_exit(STATUS);
    if (strcmp(how, "thread-exit") == 0 && pthread_create(&thread, NULL, exit_here, NULL) == 0)
        pthread_join(thread, NULL);
    if (strcmp(how, "pthread_exit") == 0)
        pthread_exit(NULL);
    if (strcmp(how, "exec") == 0)
        execlp("sh", "sh", "-c", "exit 7", NULL);
    if (strcmp(how, "failed-exec") == 0 && execl("/no/such/program", "x", NULL) < 0)
        abort();
    if (strcmp(how, "abort") == 0)
        abort();
    if (strcmp(how, "segv") == 0)
        raise(SIGSEGV);
    if (strcmp(how, "term") == 0)
        raise(SIGTERM);
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
}

int main(int count, char **arguments)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (int i = 0; i < 1000; i++)
        step();
    meet(count > 1 ? arguments[1] : "");
    grow();
    end(count > 2 ? arguments[2] : "");
    return STATUS;
}
