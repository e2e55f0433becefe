/* The caller in the source stays right around callbacks, recursion, longjmp, exceptions, coroutines
 * and a handler on a signal stack, with inlined functions on both sides of each.
 * build: c++ -O2 -g -finstrument-functions inlined_jumps.cc -o inlined_jumps
 * arc: plain_inline real_leaf 100
 * arc: plain_inline inline_leaf 100
 * arc: plain_inline compare 0
 * calls: compare 100
 * arc: recursive_inline recursive 500
 * arc: recursive recursive_inline 500
 * arc: recursive after_recursion 600
 * arc: jumper_inline jump_out 100
 * arc: jumps after_jump 100
 * arc: jumps jumper_inline 100
 * arc: thrower_inline throw_out 100
 * arc: throws after_throw 100
 * arc: throws thrower_inline 100
 * arc: yielding_inline after_yield 200
 * arc: yielding_inline inline_after_yield 200
 * arc: coroutine yielding_inline 200
 * arc: coroutine between_yields 200
 * arc: resuming_inline after_resume 202
 * arc: on_signal inline_in_handler 100
 * arc: raising_inline after_signal 100
 */
#include <alloca.h>
#include <csetjmp>
#include <csignal>
#include <ucontext.h>

#include "check.h"
#include "spin.h"

#define INLINE inline __attribute__((always_inline))
#define LEAF(kind, name)                                                                           \
    kind void name()                                                                               \
    {                                                                                              \
        NO_TAIL_CALL();                                                                            \
    }

static std::jmp_buf back;
static ucontext_t scheduler, coroutines[2];

extern "C" {
LEAF(KEEP, real_leaf)
LEAF(INLINE, inline_leaf)
LEAF(KEEP, after_recursion)
LEAF(KEEP, after_jump)
LEAF(INLINE, after_throw)
LEAF(KEEP, after_yield)
LEAF(INLINE, inline_after_yield)
LEAF(KEEP, between_yields)
LEAF(KEEP, after_resume)
LEAF(INLINE, inline_in_handler)
LEAF(KEEP, after_signal)

KEEP int compare(const void *, const void *)
{
    return 0;
}

INLINE void plain_inline(int size)
{
    int *volatile pair = static_cast<int *>(alloca(size));
    qsort(pair, 2, sizeof *pair, compare);
    real_leaf();
    inline_leaf();
}

KEEP void recursive(int depth);

INLINE void recursive_inline(int depth)
{
    recursive(depth - 1);
}

KEEP void recursive(int depth)
{
    if (depth > 0)
        recursive_inline(depth);
    after_recursion();
}

KEEP void jump_out()
{
    std::longjmp(back, 1); // NOLINT(cert-err52-cpp)
}

INLINE void jumper_inline()
{
    jump_out();
}

KEEP void jumps()
{
    if (setjmp(back) == 0) // NOLINT(cert-err52-cpp)
        jumper_inline();
    after_jump();
}

KEEP void throw_out()
{
    throw 1;
}

INLINE void thrower_inline()
{
    throw_out();
}

KEEP void throws()
{
    try {
        thrower_inline();
    } catch (int) {
        after_throw();
    }
}

INLINE void yielding_inline(int which)
{
    swapcontext(&coroutines[which], &scheduler);
    after_yield();
    swapcontext(&coroutines[which], &scheduler);
    inline_after_yield();
}

KEEP void coroutine(int which)
{
    for (int i = 0; i < 100; i++) {
        yielding_inline(which);
        between_yields();
    }
}

INLINE void resuming_inline(int which, bool counted)
{
    swapcontext(&scheduler, &coroutines[which]);
    if (counted)
        after_resume();
}

KEEP void on_signal(int)
{
    inline_in_handler();
}

INLINE void raising_inline()
{
    CHECK(raise(SIGUSR1) == 0);
    after_signal();
}
}

int main()
{
    // One coroutine's stack lies above the frames that resume it, and the other's below.
    char above[1 << 16];
    static char below[1 << 16];
    stack_t signal_stack = {above, 0, sizeof above};
    struct sigaction action = {};
    action.sa_handler = on_signal;
    action.sa_flags = SA_ONSTACK;
    CHECK(sigaltstack(&signal_stack, nullptr) == 0 && sigaction(SIGUSR1, &action, nullptr) == 0);
    for (int i = 0; i < 100; i++) {
        plain_inline(8 + i % 2);
        recursive(5);
        jumps();
        throws();
        raising_inline();
    }
    signal_stack.ss_flags = SS_DISABLE;
    sigaltstack(&signal_stack, nullptr);

    for (int which = 0; which < 2; which++) {
        getcontext(&coroutines[which]);
        coroutines[which].uc_stack = {which ? above : below, 0, sizeof above};
        coroutines[which].uc_link = &scheduler;
        makecontext(&coroutines[which], reinterpret_cast<void (*)()>(coroutine), 1, which);
    }
    for (int i = 0; i <= 200; i++)
        for (int which = 0; which < 2; which++)
            resuming_inline(which, i % 2 == 0);
    puts("ok");
}
