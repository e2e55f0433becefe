/* Preloaded into a program: interrupts it again and again, and compares each stack with
 * libunwind's. Ends the program after POINTS comparisons. */
#define UNW_LOCAL_ONLY
#include <errno.h>
#include <libunwind.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "walk.h"

enum { POINTS = 4000, SEEN_SLOTS = 1 << 16 };

static unsigned points, differences, frames, distinct;
static const struct itimerval soon = {.it_value.tv_usec = 60};

static bool libunwind_agrees(ucontext_t *context, const struct walk *walk)
{
    unw_cursor_t cursor;
    uint32_t depth = 0;
    unw_init_local2(&cursor, context, UNW_INIT_SIGNAL_FRAME);
    do {
        unw_word_t pc;
        unw_get_reg(&cursor, UNW_REG_IP, &pc);
        if (depth == walk->count || walk->frames[depth++].pc != pc)
            return false;
    } while (unw_step(&cursor) > 0);
    return depth == walk->count;
}

static void compare(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    static struct walk walk;
    static bool seen[SEEN_SLOTS];
    int saved_errno = errno;
    walk_stack(context, &walk);
    if (walk.stop != UNWIND_COMPLETE || !libunwind_agrees(context, &walk)) {
        differences++;
        walk_print(&walk);
    }
    frames += walk.count;
    distinct += !seen[walk.frames[0].pc % SEEN_SLOTS];
    seen[walk.frames[0].pc % SEEN_SLOTS] = true;
    if (++points == POINTS) {
        dprintf(1, "\n%u %u %u %u\n", points, distinct, frames, differences);
        _exit(0);
    }
    setitimer(ITIMER_REAL, &soon, NULL);
    errno = saved_errno;
}

__attribute__((constructor)) static void start(void)
{
    unwind_prepare();
    sigaction(SIGALRM,
              &(struct sigaction){.sa_sigaction = compare, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 10000}, NULL);
}
