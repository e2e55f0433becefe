/* Calls that come before the executable's constructors: from .preinit_array, and from a library's
 * constructor and the thread that it starts. The program also has copies of two of the loader's
 * variables, and reports what it saw of its environment. */
#include <link.h>
#include <pthread.h>

#include "cases/check.h"
#include "cases/spin.h"

void in_program(void);
void use_library(void);

#ifdef LIBRARY
static KEEP void *in_thread(void *unused)
{
    for (int i = 0; i < 20; i++)
        in_program();
    return unused;
}

__attribute__((constructor)) static void prepare(void)
{
    pthread_t thread;
    in_program();
    CHECK(pthread_create(&thread, NULL, in_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

void use_library(void)
{
}
#else
static int had_environment;

KEEP void in_program(void)
{
    NO_TAIL_CALL();
}

static KEEP void before_all(void)
{
    had_environment = __environ != NULL;
    for (int i = 0; i < 300; i++)
        in_program();
}

__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = before_all;

int main(void)
{
#ifdef COPIES
    extern void *__libc_stack_end;
    CHECK(__libc_stack_end != NULL && _r_debug.r_map != NULL);
#endif
    use_library();
    printf("%d %d\n", had_environment, getenv("ARCPROF_RUN") != NULL);
}
#endif
