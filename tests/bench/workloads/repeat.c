/* repeat COUNT PROGRAM [ARGUMENT...]: runs a short program many times, at little cost itself. */
#include <spawn.h>
#include <sys/wait.h>

#include "size.h"

extern char **environ;

int main(int argc, char **argv)
{
    for (long i = WORK_SIZE(argc, argv); i > 0; i--) {
        pid_t child;
        int status;
        if (argc < 3 || posix_spawn(&child, argv[2], NULL, NULL, argv + 2, environ) != 0 ||
            waitpid(child, &status, 0) != child || status != 0)
            return 1;
    }
}
