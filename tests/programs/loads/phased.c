/* Calls leaf and getppid in a pause and in two phases, says so, and waits for its input to end. */
#include <arcprof.h>
#include <unistd.h>

#include "cases/spin.h"

static KEEP void leaf(void)
{
    getppid();
    NO_TAIL_CALL();
}

static KEEP void repeat(int times)
{
    while (times-- > 0)
        leaf();
}

int main(void)
{
    repeat(3000);
    arcprof_resume();
    arcprof_phase("one");
    repeat(5000);
    arcprof_phase("two");
    repeat(70);
    puts("ready");
    fflush(stdout);
    return getchar() != EOF;
}
