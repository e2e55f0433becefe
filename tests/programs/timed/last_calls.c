/* Serves requests, then ends as its second argument says: crash, kill, wait or return. With a
 * count of 0 it serves until it is killed. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRACED __attribute__((noinline))

static int *volatile nowhere;

TRACED void token(void)
{
    __asm__ volatile("");
}

TRACED void parse(void)
{
    for (int i = 0; i < 3; i++)
        token();
}

/* Inlined functions are traced too. */
static inline __attribute__((always_inline)) void reply(void)
{
    __asm__ volatile("");
}

TRACED void finish(const char *how)
{
    if (strcmp(how, "crash") == 0)
        *nowhere = 1;
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
    /* Each line of input asks for one more call. */
    while (strcmp(how, "wait") == 0 && puts("waiting") >= 0 && fflush(stdout) == 0 &&
           fgetc(stdin) != EOF)
        parse();
}

TRACED void serve(long count, const char *how)
{
    for (long i = 0; count == 0 || i < count; i++) {
        parse();
        reply();
        if (count == 0 && i == 100000 && puts("serving") >= 0)
            fflush(stdout);
    }
    finish(how);
}

int main(int argc, char **argv)
{
    if (argc == 3)
        serve(strtol(argv[1], NULL, 10), argv[2]);
    return 0;
}
