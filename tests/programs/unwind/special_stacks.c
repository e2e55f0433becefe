/* Stacks whose shape is known by construction, on any processor. Prints a line for each. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

#include "walk.h"

#define KEEP __attribute__((noinline))
#define RETURN_ADDRESS ((uintptr_t)__builtin_extract_return_addr(__builtin_return_address(0)))

enum { LEVELS = 3, SAMPLES = 200 };

static uintptr_t expected[LEVELS];
static unsigned expected_signal_frames;
static volatile unsigned samples, good, sink;

static bool is_as_expected(const struct walk *walk)
{
    unsigned found = 0;
    unsigned signal_frames = 0;
    for (uint32_t i = 0; i < walk->count; i++) {
        found += found < LEVELS && walk->frames[i].pc == expected[found];
        if (walk->frames[i].flags & UNWIND_SIGNAL)
            signal_frames += i + 1 < walk->count && walk->frames[i + 1].flags & UNWIND_INTERRUPTED;
    }
    return walk->stop == UNWIND_COMPLETE && found == LEVELS &&
           signal_frames == expected_signal_frames;
}

static void sample(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    static struct walk walk;
    errno = EDOM;
    walk_stack(context, &walk);
    if (errno == EDOM && is_as_expected(&walk))
        good++;
    else
        walk_print(&walk);
    if (++samples < SAMPLES)
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100}, NULL);
}

static void mask_alarm(int how)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGALRM);
    pthread_sigmask(how, &set, NULL);
}

KEEP static void inner(void)
{
    expected[0] = RETURN_ADDRESS;
    samples = good = 0;
    mask_alarm(SIG_UNBLOCK);
    raise(SIGALRM);
    while (samples < SAMPLES) {
        char text[32];
        sink = snprintf(text, sizeof text, "%u", sink);
    }
    mask_alarm(SIG_BLOCK);
}

KEEP static void realigned(void)
{
    expected[1] = RETURN_ADDRESS;
    _Alignas(64) char aligned[64];
    char variable[sink % 8 + 1];
    __asm__ volatile("" : : "r"(aligned), "r"(variable) : "memory");
    inner();
    sink++;
}

KEEP static void check(const char *name)
{
    expected[2] = RETURN_ADDRESS;
    realigned();
    printf("%s %s\n", name, good == SAMPLES ? "ok" : "wrong");
}

static void *in_thread(void *name)
{
    check(name);
    return NULL;
}

static void in_context(void)
{
    check("makecontext");
    sink++;
}

static void in_handler(int number)
{
    expected_signal_frames++;
    check(number == SIGUSR1 ? "handler" : "nested-handler-on-its-own-stack");
    if (number == SIGUSR1)
        raise(SIGUSR2);
    expected_signal_frames--;
}

/* In a library, this runs under ld.so's _start. */
__attribute__((constructor)) static void in_constructor(void)
{
    unwind_prepare();
    mask_alarm(SIG_BLOCK);
    sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = sample, .sa_flags = SA_SIGINFO}, NULL);
    check("constructor");
    sink++;
}

int main(void)
{
    static char other_stack[1 << 18];
    const stack_t stack = {.ss_sp = other_stack, .ss_size = sizeof other_stack};
    check("main");

    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, "thread");
    pthread_join(thread, NULL);

    ucontext_t here;
    ucontext_t there;
    getcontext(&there);
    there.uc_stack = stack;
    there.uc_link = &here;
    makecontext(&there, in_context, 0);
    swapcontext(&here, &there);

    sigaltstack(&stack, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = in_handler}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = in_handler, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    return 0;
}
