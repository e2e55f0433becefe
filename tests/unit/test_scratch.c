/* SPDX-License-Identifier: MIT */
/* Which register a stub may count in. The assembler makes the code. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdio.h>

#include "patch/x86_64/scratch.h"

/* "NUMBER at OFFSET, depth DEPTH, pushed at PLACE", or "none". */
static const char *describe(const uint8_t *start, const uint8_t *end)
{
    static char text[80];
    struct scratch scratch;
    if (!scratch_find(start, (size_t)(end - start), &scratch))
        return "none";
    snprintf(text, sizeof text, "%d at %d, depth %d, pushed at %d", scratch.number, scratch.offset,
             scratch.depth, scratch.pushed_at);
    return text;
}

#define SCRATCH(text, wanted)                                                                      \
    do {                                                                                           \
        const uint8_t *start, *end;                                                                \
        __asm__(".pushsection .data\n1: " text "\n2: .popsection\n"                                \
                "lea 1b(%%rip), %0; lea 2b(%%rip), %1"                                             \
                : "=r"(start), "=r"(end));                                                         \
        assert_string_equal(describe(start, end), wanted);                                         \
    } while (0)

static void finds_the_register_that_is_overwritten_first(void **state)
{
    (void)state;
    SCRATCH("mov 8(%%rdi), %%eax", "0 at 0, depth 0, pushed at -1");
    SCRATCH("lea 1(%%rdi, %%rsi), %%r9", "9 at 0, depth 0, pushed at -1");
    SCRATCH("xor %%ecx, %%ecx", "1 at 0, depth 0, pushed at -1");
    SCRATCH("movzbl (%%rsi), %%edx", "2 at 0, depth 0, pushed at -1");
    SCRATCH("mov $1, %%r8d", "8 at 0, depth 0, pushed at -1");
    SCRATCH("push %%rbp; mov %%rsp, %%rbp", "5 at 1, depth 8, pushed at 0");
    SCRATCH("push %%r12; push %%rbx; sub $24, %%rsp; mov %%rdi, %%r12",
            "12 at 7, depth 40, pushed at 32");
}

static void takes_no_register_whose_value_matters(void **state)
{
    (void)state;
    SCRATCH("mov 8(%%rdi), %%rdi", "none");
    SCRATCH("mov (%%rax, %%r9, 8), %%r9", "none");
    SCRATCH("mov %%edi, %%edi", "none");
    SCRATCH("movslq %%esi, %%rsi", "none");
    SCRATCH("movzbl %%ah, %%eax", "none");
    SCRATCH("mov %%di, %%ax", "none");
    SCRATCH("mov %%dil, %%al", "none");
    SCRATCH("xor %%ecx, %%eax", "none");
    SCRATCH("mov %%rdi, (%%rax)", "none");
    SCRATCH("mov %%rdi, %%rsp", "none");
}

static void does_not_count_where_the_flags_may_matter(void **state)
{
    (void)state;
    SCRATCH("test %%edi, %%edi; mov %%esi, %%eax", "none");
    SCRATCH("sub $8, %%rdi; mov %%esi, %%eax", "none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_register_that_is_overwritten_first),
        cmocka_unit_test(takes_no_register_whose_value_matters),
        cmocka_unit_test(does_not_count_where_the_flags_may_matter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
