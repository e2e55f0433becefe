/* Preempts threads of its own from its SIGPROF handler, and blocks that signal while it switches.
 * The handler also needs more stack than a signal stack has.
 * build: cc -O2 -g -pg green_threads.c -o green_threads
 * calls: run 3
 * total: run 1.0
 */
#define _GNU_SOURCE 1
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

#include "check.h"
#include "spin.h"

enum { THREADS = 3, TURNS = 60, STACK_SIZE = 1 << 20 };

static ucontext_t first, threads[THREADS];
static char stacks[THREADS][STACK_SIZE];
static volatile sig_atomic_t current, turns;
static sigset_t only;

static int is_blocked(void)
{
    sigset_t now;
    sigprocmask(SIG_BLOCK, NULL, &now);
    return sigismember(&now, SIGPROF);
}

static void switch_thread(void)
{
    const int from = current;
    current = (from + 1) % THREADS;
    turns++;
    swapcontext(&threads[from], &threads[current]);
}

static void preempt(int number, siginfo_t *info, void *context)
{
    char large[STACK_SIZE / 2];
    __asm__ volatile("" : : "r"(large), "r"(context) : "memory");
    CHECK((size_t)(large - stacks[current]) < STACK_SIZE && info->si_signo == number);
    switch_thread();
}

KEEP void run(void)
{
    CHECK(!is_blocked());
    while (turns < TURNS) {
        for (const int seen = turns; turns == seen;)
            continue;
        sigprocmask(SIG_BLOCK, &only, NULL);
        switch_thread();
        CHECK(is_blocked());
        sigprocmask(SIG_UNBLOCK, &only, NULL);
    }
    signal(SIGPROF, SIG_IGN);
}

static void jump_out_of_a_block(void)
{
    sigjmp_buf place;
    if (sigsetjmp(place, 1) == 0) {
        sigprocmask(SIG_BLOCK, &only, NULL);
        siglongjmp(place, 1);
    }
    CHECK(!is_blocked());
}

/* A switch loads the mask before the stack, so a thread may take the signal only once it runs. */
static void start(void)
{
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    run();
}

int main(void)
{
    sigaddset(&only, SIGPROF);
    sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = preempt, .sa_flags = SA_SIGINFO}, NULL);
    jump_out_of_a_block();
    for (int i = 0; i < THREADS; i++) {
        getcontext(&threads[i]);
        threads[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = STACK_SIZE};
        threads[i].uc_link = &first;
        threads[i].uc_sigmask = only;
        makecontext(&threads[i], start, 0);
    }
    sigprocmask(SIG_BLOCK, &only, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    swapcontext(&first, &threads[0]);
    CHECK(is_blocked());
    puts("ok");
}
