/* Makes short functions hot and then fault, called directly and through pointers. The handler
 * prints where, as a crash reporter would. */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>

#include "cases/check.h"
#include "cases/spin.h"

static sigjmp_buf recovery;
static void *volatile faulted_at;
static volatile double result;

KEEP int load(const int *pointer)
{
    return *pointer;
}

KEEP int quotient(int a, int b)
{
    return a / b;
}

KEEP double ratio(double a, double b)
{
    return a / b;
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
    (void)info;
    faulted_at = (void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    siglongjmp(recovery, signal);
}

static void print_place(void)
{
    Dl_info place;
    CHECK(dladdr(faulted_at, &place) != 0 && place.dli_sname != NULL);
    puts(place.dli_sname);
}

#define UNTIL_IT_FAULTS(call)                                                                      \
    do {                                                                                           \
        if (sigsetjmp(recovery, 1) == 0) {                                                         \
            feenableexcept(FE_DIVBYZERO);                                                          \
            for (volatile int left = 20000; left >= 0; left--)                                     \
                result = (call);                                                                   \
        }                                                                                          \
        print_place();                                                                             \
    } while (0)

int main(void)
{
    const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    CHECK(sigaction(SIGSEGV, &action, NULL) == 0 && sigaction(SIGFPE, &action, NULL) == 0);
    static const int one = 1;
    const int *volatile places[] = {NULL, &one};
    UNTIL_IT_FAULTS(load(places[left != 0]));
    UNTIL_IT_FAULTS(quotient(7, left));
    UNTIL_IT_FAULTS(ratio(7, left));

    int (*volatile load_pointer)(const int *) = load;
    int (*volatile quotient_pointer)(int, int) = quotient;
    double (*volatile ratio_pointer)(double, double) = ratio;
    UNTIL_IT_FAULTS(load_pointer(places[left != 0]));
    UNTIL_IT_FAULTS(quotient_pointer(7, left));
    UNTIL_IT_FAULTS(ratio_pointer(7, left));
}
