/* Takes 6,000 page faults in one function and 2,000 in a second thread, then executes a shell. */
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "cases/check.h"
#include "cases/spin.h"

KEEP void touch(long pages)
{
    const long size = sysconf(_SC_PAGESIZE);
    char *const memory = mmap(NULL, pages * size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, pages * size, MADV_NOHUGEPAGE);
    for (long i = 0; i < pages; i++)
        ((volatile char *)memory)[i * size] = 1;
}

KEEP void many(void)
{
    touch(6000);
    NO_TAIL_CALL();
}

KEEP void *few(void *unused)
{
    touch(2000);
    return unused;
}

int main(void)
{
    pthread_t thread;
    CHECK(dup(STDIN_FILENO) == 3 && pthread_create(&thread, NULL, few, NULL) == 0);
    many();
    pthread_join(thread, NULL);
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    execlp("grep", "grep", "SigPnd", "/proc/self/status", NULL);
}
