/* Keeps values in r10 and r11 across a hot call of __fentry__, reached directly and indirectly, and
 * across prologues that save r11 before they call mcount. Uses a nested function too, whose static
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

/* gcc saves registers by a push or, for some processors, by a move. */
#define SAVING_SCRATCH(name, save)                                                                 \
    __asm__(".text\n.type " #name ", @function\n" #name ": .cfi_startproc\n"                       \
            "push %rbp; mov %rsp, %rbp;" save "; call *mcount@GOTPCREL(%rip)\n"                    \
            "mov -8(%rbp), %r11; lea (%r10,%r11), %rax; leave; ret\n"                              \
            ".cfi_endproc\n.size " #name ", . - " #name)

SAVING_SCRATCH(push_scratch, "push %r11");
SAVING_SCRATCH(move_scratch, "mov %r11, -8(%rbp); sub $16, %rsp");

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
        CHECK(WITH_SCRATCH("call push_scratch", i, 3 * i) == 4 * i);
        CHECK(WITH_SCRATCH("call move_scratch", i, 4 * i) == 5 * i);
        nested(1);
    }
    CHECK(total == 20000);
    puts("ok");
}
