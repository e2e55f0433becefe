/* Sets signal stacks of its own, from roomy to too small for a signal, and works on them.
 * build: cc -O2 -g -pg signal_stack.c -Wl,-z,now -o signal_stack
 * calls: burn 6
 */
#define _GNU_SOURCE 1
#include <alloca.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "check.h"
#include "spin.h"

enum { PAGE = 4096, SMALLEST = 2048, SPARE = 1024 };

static stack_t own;

KEEP void burn(void)
{
    SPIN_MS(40);
}

static void on_signal(int number)
{
    (void)number;
    stack_t now;
    char *const here = (char *)&now, *const low = own.ss_sp;
    CHECK(here > low && here < low + own.ss_size);
    CHECK(sigaltstack(NULL, &now) == 0 && now.ss_flags == SS_ONSTACK);
    char *const fill = alloca(own.ss_size < 32768 ? here - low - SPARE : 1);
    burn();
    __asm__ volatile("" : : "r"(fill) : "memory");
}

static void use_stack(size_t size)
{
    char *const guard = mmap(NULL, PAGE + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(guard + PAGE, size, PROT_READ | PROT_WRITE) == 0);
    const stack_t before = own;
    own = (stack_t){.ss_sp = guard + PAGE, .ss_size = size};
    stack_t seen;
    CHECK(sigaltstack(&own, &seen) == 0 && seen.ss_sp == before.ss_sp);
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_size == size && seen.ss_flags == 0);
    burn();
}

int main(void)
{
    stack_t seen;
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK};
    sigaction(SIGUSR1, &action, NULL);

    use_stack(65536);
    raise(SIGUSR1);
    use_stack(getauxval(AT_MINSIGSTKSZ) + 6144);
    raise(SIGUSR1);
    CHECK(sigaction(SIGUSR1, NULL, &action) == 0 && !sigismember(&action.sa_mask, SIGPROF));
#ifdef __x86_64__
    use_stack(SMALLEST);
#else
    burn();
#endif
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE);
    burn();
    puts("ok");
}
