/* Counting a plain build changes nothing: exceptions, backtrace, a jump table, a fault that is
 * handled, fork, and a loop that goes back to a function's first instruction.
 * build: c++ -O2 -g plain_hazards.cc -o plain_hazards
 * launch: --count
 * calls: thrower 5000
 * calls: relay 5000
 * calls: choose 7000
 * calls: count_down 3000
 * calls: peek 3000
 * calls: frames 3000
 * calls: in_child 3000
 */
#include "spin.h"
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <execinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(holds) ((holds) ? (void)0 : (void)(puts(#holds), exit(0)))
static volatile int sink;
static sigjmp_buf back;
static int *volatile nowhere;

extern "C" {
KEEP void thrower(int n)
{
    if (n % 5 == 0)
        throw n;
    sink = n;
}
KEEP void relay(int n)
{
    thrower(n);
    NO_TAIL_CALL();
}
KEEP void choose(int n)
{
    switch (n) {
    case 0:
        sink += 3;
        break;
    case 1:
        sink ^= 5;
        break;
    case 2:
        sink <<= 1;
        break;
    case 3:
        sink -= 7;
        break;
    case 4:
        sink |= 9;
        break;
    case 5:
        sink = sink / 3;
        break;
    default:
        sink = 0;
    }
}
KEEP void count_down(volatile int *n)
{
    while (--*n) {
    }
}
KEEP int peek(volatile int *at)
{
    return *at;
}
KEEP int frames(void)
{
    void *all[64];
    int n = backtrace(all, 64);
    NO_TAIL_CALL();
    return n;
}
KEEP void in_child(void)
{
    sink = 1;
}
}

int main()
{
    int caught = 0;
    for (int i = 0; i < 5000; i++)
        try {
            relay(i);
        } catch (int) {
            caught++;
        }
    CHECK(caught == 1000);
    for (int i = 0; i < 7000; i++)
        choose(i % 7);
    for (int i = 0; i < 3000; i++) {
        volatile int n = 9;
        count_down(&n);
    }
    signal(SIGSEGV, [](int) { siglongjmp(back, 1); });
    static volatile int faults;
    while (faults < 3000)
        if (sigsetjmp(back, 1))
            faults = faults + 1;
        else
            sink = peek(nowhere);
    void *here[64];
    const int depth = backtrace(here, 64);
    for (int i = 0; i < 3000; i++)
        CHECK(frames() == depth + 1);
    if (!fork()) {
        for (int i = 0; i < 3000; i++)
            in_child();
        _exit(0);
    }
    int status;
    CHECK(wait(&status) > 0 && status == 0);
    puts("ok");
}
