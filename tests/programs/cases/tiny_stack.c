/* Burns CPU with about 768 bytes of stack left: on a PTHREAD_STACK_MIN thread, then in a 2 KB
 * coroutine above a canary and a guard page. Neither a signal frame nor a deep hook may go on those
 * stacks.
 * build: cc -O2 -g -pg -pthread tiny_stack.c -Wl,-z,now -o tiny_stack
 * calls: burn 200
 * calls: work 2
 */
#define _GNU_SOURCE 1
#include <alloca.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { SPARE = 768, CO_STACK = 2048, CANARY = 0xa5 };
static char *stack_low;

__attribute__((noinline)) void burn(void)
{
    for (long i = 0; i < 3000000; i++)
        __asm__ volatile("" ::: "memory");
}

__attribute__((noinline)) void work(void)
{
    char *fill = alloca((char *)__builtin_frame_address(0) - stack_low - SPARE);
    for (int i = 0; i < 100; i++)
        burn();
    __asm__ volatile("" : : "r"(fill) : "memory");
}

static void *thread_main(void *arg)
{
    pthread_attr_t attr;
    void *low;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attr) || pthread_attr_getstack(&attr, &low, &size))
        return "attr";
    pthread_attr_destroy(&attr);
    stack_low = low;
    work();
    return arg;
}

int main(void)
{
    static ucontext_t back, co;
    long page = sysconf(_SC_PAGESIZE);
    pthread_attr_t attr;
    pthread_t thread;
    void *failed;

    pthread_attr_init(&attr);
    if (pthread_attr_setstacksize(&attr, PTHREAD_STACK_MIN) ||
        pthread_create(&thread, &attr, thread_main, NULL) || pthread_join(thread, &failed) ||
        failed)
        return puts("FAIL: smallest thread"), 1;

    char *map = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (map == MAP_FAILED || mprotect(map, page, PROT_NONE))
        return puts("FAIL: mmap"), 1;
    memset(map + page, CANARY, page);
    getcontext(&co);
    co.uc_stack.ss_sp = stack_low = map + 2 * page - CO_STACK;
    co.uc_stack.ss_size = CO_STACK;
    co.uc_link = &back;
    makecontext(&co, work, 0);
    swapcontext(&back, &co);
    for (char *p = map + page; p < stack_low; p++)
        if ((unsigned char)*p != CANARY)
            return printf("FAIL: stack overrun by %td bytes\n", stack_low - p), 1;
    puts("ok");
    return 0;
}
