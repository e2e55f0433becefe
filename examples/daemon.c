/* A daemon builds a table of primes, goes to the background, and answers made-up requests.
 *
 * Lesson: a running process can be read at any time. Its profile so far is all build_table, which
 * is long over. A watch shows only what it does now, and how many times a second. Nothing is lost
 * when it is killed.
 *
 * $ ./daemon
 * $ gprof-report --brief --flat-profile --top=3
 * $ gprof-report --pid=$(cat daemon.pid) --watch=1 --top=4 | head -n 12
 * $ kill $(cat daemon.pid)
 */
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { NUMBERS = 40000000, RANGE = 400000, GAP_US = 5000, LIFETIME_S = 300 };

static bool composite[NUMBERS];
static volatile long answer;

static void build_table(void)
{
    for (long factor = 2; factor * factor < NUMBERS; factor++)
        if (!composite[factor])
            for (long number = factor * factor; number < NUMBERS; number += factor)
                composite[number] = true;
}

static long count_primes(long from)
{
    long count = 0;
    for (long number = from; number < from + RANGE; number++)
        count += !composite[number];
    return count;
}

static void serve_request(void)
{
    answer = count_primes(2 + random() % (NUMBERS - RANGE - 2));
}

static void write_pid_file(void)
{
    FILE *file = fopen("daemon.pid", "w");
    if (file == NULL || fprintf(file, "%d\n", (int)getpid()) < 0 || fclose(file) != 0)
        abort();
}

/* Returns in the child. The parent exits once the child has written its pid. */
static void go_to_background(void)
{
    int ready[2];
    char nothing;
    const pid_t child = pipe(ready) == 0 ? fork() : -1;
    if (child < 0)
        abort();
    if (child > 0) {
        close(ready[1]);
        exit(read(ready[0], &nothing, 1) != 0);
    }
    write_pid_file();
    const int null = open("/dev/null", O_WRONLY);
    if (null < 0 || dup2(null, STDOUT_FILENO) < 0 || dup2(null, STDERR_FILENO) < 0)
        abort();
    close(ready[1]);
}

int main(void)
{
    build_table();
    go_to_background();
    alarm(LIFETIME_S); /* in case it is forgotten */
    for (;;) {
        serve_request();
        usleep(GAP_US);
    }
}
