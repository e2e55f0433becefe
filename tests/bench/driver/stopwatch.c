/* stopwatch COUNT PROGRAM [ARGUMENT...]: runs a program COUNT times, and prints the elapsed
 * seconds, the CPU seconds and the peak memory in kB.
 *
 * Python cannot do this: a child's peak memory starts at that of the process that made it. */
#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(2, "usage: stopwatch COUNT PROGRAM [ARGUMENT...]");
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

    const double start = now();
    for (long i = strtol(argv[1], NULL, 10); i > 0; i--) {
        pid_t child;
        int status;
        if (posix_spawnp(&child, argv[2], &quiet, NULL, argv + 2, environ) != 0 ||
            waitpid(child, &status, 0) != child || status != 0)
            errx(1, "%s failed", argv[2]);
    }
    const double elapsed = now() - start;

    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    printf("%f %f %ld\n", elapsed, seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
           usage.ru_maxrss);
    return 0;
}
