/* A client asks a slow helper, backs off, and checks the answer.
 *
 * Lesson: CPU time cannot show a wait. By that clock the program is all checksum, and tuning it
 * looks worthwhile. By the wall clock, most of the time passes off the CPU, in ask_helper and
 * back_off.
 *
 * $ ./waiting
 * $ gprof-report --format=tree --focus=main --hide=libc
 * $ ARCPROF_CLOCK=wall ./waiting
 * $ gprof-report --format=tree --focus=main --hide=libc
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { REQUESTS = 4, BACK_OFF_US = 100000, ROUNDS = 30000000 };

static int ask_helper(void)
{
    /* NOLINTNEXTLINE(cert-env33-c): the shell stands in for a slow service */
    FILE *helper = popen("sleep 0.2; echo y", "r");
    if (helper == NULL)
        abort();
    const int answer = fgetc(helper);
    pclose(helper);
    return answer;
}

static void back_off(void)
{
    usleep(BACK_OFF_US);
}

static unsigned checksum(unsigned sum)
{
    for (unsigned i = 0; i < ROUNDS; i++)
        sum = sum * 31 + (sum >> 7) + i;
    return sum;
}

int main(void)
{
    unsigned sum = 0;
    for (int i = 0; i < REQUESTS; i++) {
        sum = checksum(sum + (unsigned)ask_helper());
        back_off();
    }
    printf("checksum %u\n", sum);
    return 0;
}
