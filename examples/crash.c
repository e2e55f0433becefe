/* A session handles a few commands, and aborts on the last.
 *
 * Lesson: a backtrace shows where a program died; a trace shows what came before. The abort is in
 * write_record, but its cause had already returned: rotate_log left the log closed.
 *
 * Hooks: -finstrument-functions
 * $ ARCPROF_MODE=trace ./crash || echo "status $?"
 * $ gprof-report --call-sequence
 */
#include <stdbool.h>
#include <stdlib.h>

static bool log_is_open;

static void open_log(void)
{
    log_is_open = true;
}

static void close_log(void)
{
    log_is_open = false;
}

static void rotate_log(void)
{
    close_log();
}

static void write_record(void)
{
    if (!log_is_open)
        abort();
}

int main(void)
{
    open_log();
    for (const char *command = "wwwwwwwwwwwwrw"; *command != '\0'; command++) {
        if (*command == 'r')
            rotate_log();
        else
            write_record();
    }
    close_log();
    return 0;
}
