/* Keeps values in r10 and r11 across a hot call of __fentry__, reached directly and indirectly, and
 * across prologues that call mcount. Uses a nested function too, whose static
 * chain gcc pushes around the hook call. For gcc on x86-64. */
#include "cases/check.h"

__asm__(".text\n"
        ".type add_scratch, @function\n"
        "add_scratch: .cfi_startproc\n"
        "    call *__fentry__@GOTPCREL(%rip)\n"
        "    lea (%r10,%r11), %rax\n"
        "    ret\n"
        ".cfi_endproc\n"
        ".size add_scratch, . - add_scratch\n");

/* A function that promises to keep r11 need not touch it. */
#define WITH_MCOUNT(name, prologue)                                                                \
    __asm__(".text\n.type " #name ", @function\n" #name ": .cfi_startproc\n" prologue              \
            "; call *mcount@GOTPCREL(%rip); lea (%r10,%r11), %rax; leave; ret\n"                   \
            ".cfi_endproc\n.size " #name ", . - " #name)

WITH_MCOUNT(usual_frame, "push %rbp; mov %rsp, %rbp");
WITH_MCOUNT(marked_frame, "endbr64; push %rbp; mov %rsp, %rbp");
WITH_MCOUNT(unusual_frame, "push %rbp; lea (%rsp), %rbp");

#define WITH_SCRATCH(instruction, a, b)                                                            \
    ({                                                                                             \
        register long r10 __asm__("r10") = (a), r11 __asm__("r11") = (b);                          \
        long sum;                                                                                  \
        __asm__ volatile("" instruction : "=a"(sum), "+r"(r10), "+r"(r11) : : "memory", "cc");     \
        sum;                                                                                       \
    })

int main(void)
{
    volatile long total = 0;
#ifndef __clang__
    __attribute__((noinline, noipa)) void nested(long x)
    {
        total += x;
    }
#else
#define nested(x) (total += (x))
#endif
    for (long i = 0; i < 20000; i++) {
        CHECK(WITH_SCRATCH("call add_scratch", i, 5 * i) == 6 * i);
        CHECK(WITH_SCRATCH("lea add_scratch(%%rip), %%rax; call *%%rax", i, 2 * i) == 3 * i);
        CHECK(WITH_SCRATCH("call usual_frame", i, 3 * i) == 4 * i);
        CHECK(WITH_SCRATCH("call marked_frame", i, 4 * i) == 5 * i);
        CHECK(WITH_SCRATCH("call unusual_frame", i, 6 * i) == 7 * i);
        nested(1);
    }
    CHECK(total == 20000);
    puts("ok");
}
