/* Blocks signals and resets handlers by the old calls and by syscall(), and mixes those with the
 * usual ones. It sees the masks that it set, lives, and is sampled.
 * build: cc -O2 -g -pg -Wno-deprecated-declarations other_masks.c -o other_masks
 * self: old_block 0.5
 * self: raw_block 0.5
 */
#define _GNU_SOURCE 1
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>

#include "check.h"
#include "spin.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static int is_blocked(void)
{
    sigset_t now;
    uint64_t raw = 0;
    sigprocmask(SIG_BLOCK, NULL, &now);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &raw, sizeof raw);
    const int blocked = sigismember(&now, SIGPROF);
    CHECK(blocked == (int)(raw >> (SIGPROF - 1) & 1) &&
          blocked == (sigblock(0) >> (SIGPROF - 1) & 1));
    return blocked;
}

KEEP void old_block(void)
{
    const int before = sigblock(~0);
    SPIN_MS(300);
    CHECK(is_blocked());
    sigsetmask(before);
}

KEEP void raw_block(void)
{
    uint64_t all = UINT64_MAX, before = 0;
    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all) == 0);
    SPIN_MS(300);
    CHECK(is_blocked());
    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all) == 0);
}

static void reset_every_handler(void)
{
    for (int number = 1; number < NSIG; number++) {
        const uint64_t by_default[4] = {0};
        uint64_t before[4] = {0};
        syscall(SYS_rt_sigaction, number, by_default, before, sizeof(uint64_t));
        CHECK(before[0] <= (uintptr_t)SIG_IGN);
    }
}

int main(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    sigsetmask(0);
    CHECK(!is_blocked());
    CHECK(sighold(SIGPROF) == 0 && is_blocked() && sigrelse(SIGPROF) == 0 && !is_blocked());
    CHECK(sighold(0) == -1 && syscall(SYS_rt_sigprocmask, -1, 1, NULL, sizeof(uint64_t)) == -1);

    reset_every_handler();
    old_block();
    raw_block();
    CHECK(!is_blocked());
    puts("ok");
}
