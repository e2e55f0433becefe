/* Sends itself SIGPROF in every state that a program can put it in, and is sampled afterwards.
 * build: cc -O2 -g -pg -pthread foreign_sigprof.c -o foreign_sigprof
 * calls: afterwards 1
 * self: afterwards 0.95
 */
#define _GNU_SOURCE 1
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/signalfd.h>

#include "check.h"
#include "spin.h"

static volatile sig_atomic_t received, sender;
static sigset_t only, none;

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    received++;
    sender = info->si_pid;
}

static int is_blocked(void)
{
    sigset_t now;
    sigprocmask(SIG_BLOCK, NULL, &now);
    return sigismember(&now, SIGPROF);
}

static int is_pending(void)
{
    sigset_t now;
    sigpending(&now);
    return sigismember(&now, SIGPROF);
}

static void *report_mask(void *unused)
{
    return is_blocked() ? &only : unused;
}

static void while_blocked(void)
{
    sigprocmask(SIG_BLOCK, &only, NULL);
    SPIN_MS(10);
    CHECK(is_blocked() && !is_pending());
    pthread_t thread;
    void *inherited;
    CHECK(pthread_create(&thread, NULL, report_mask, NULL) == 0);
    CHECK(pthread_join(thread, &inherited) == 0 && inherited != NULL);

    siginfo_t info;
    kill(getpid(), SIGPROF);
    CHECK(is_pending() && sigwaitinfo(&only, &info) == SIGPROF && info.si_code == SI_USER);
    struct signalfd_siginfo through_file;
    const int fd = signalfd(-1, &only, SFD_NONBLOCK);
    raise(SIGPROF);
    CHECK(read(fd, &through_file, sizeof through_file) > 0 && through_file.ssi_signo == SIGPROF);
    SPIN_MS(10);
    CHECK(read(fd, &through_file, sizeof through_file) < 0 && received == 0);

    raise(SIGPROF);
    CHECK(sigsuspend(&none) < 0 && received == 1 && is_blocked());
    raise(SIGPROF);
    CHECK(ppoll(NULL, 0, NULL, &none) < 0 && received == 2);
    raise(SIGPROF);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    CHECK(received == 3 && sender == getpid() && !is_blocked());
}

/* The shell survives its own SIGPROF only if it inherited a block or an ignored signal. */
static int shell_survives(int by_vfork)
{
    char *arguments[] = {"bash", "-c", "kill -PROF $$", NULL};
    pid_t child = -1;
    if (!by_vfork)
        CHECK(posix_spawnp(&child, "bash", NULL, NULL, arguments, environ) == 0);
    /* NOLINTBEGIN(clang-analyzer-unix.Vfork): real programs make these calls there */
    else if ((child = vfork()) == 0) {
        signal(SIGPROF, SIG_DFL);
        sigprocmask(SIG_SETMASK, &none, NULL);
        execvp("bash", arguments);
        _exit(0);
    }
    /* NOLINTEND(clang-analyzer-unix.Vfork) */
    return status_of(child) == 0;
}

KEEP void afterwards(void)
{
    SPIN_MS(600);
}

int main(void)
{
    sigaddset(&only, SIGPROF);
    struct sigaction seen, own = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    CHECK(sigaction(SIGPROF, &own, &seen) == 0 && seen.sa_handler == SIG_DFL);
    while_blocked();

    CHECK(!shell_survives(0));
    CHECK(signal(SIGPROF, SIG_IGN) != SIG_DFL && raise(SIGPROF) == 0 && shell_survives(0));
    sigprocmask(SIG_BLOCK, &only, NULL);
    CHECK(!shell_survives(1) && is_blocked());
    CHECK(signal(SIGPROF, SIG_DFL) == SIG_IGN);
    sigprocmask(SIG_UNBLOCK, &only, NULL);

    const pid_t child = fork();
    if (child == 0)
        _exit(raise(SIGPROF));
    CHECK(WTERMSIG(status_of(child)) == SIGPROF);
    afterwards();
    puts("ok");
}
