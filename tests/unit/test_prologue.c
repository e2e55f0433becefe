/* SPDX-License-Identifier: MIT */
/* The x86-64 prologue decoder. The assembler says how long each instruction is. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <string.h>

#include "hooks.h"
#include "patch/instructions.h"
#include "unwind/unwind.h"

struct code {
    const uint8_t *start, *end;
};

/* Assembles into data, with room on both sides for the decoder to read. */
#define CODE(text)                                                                                 \
    ({                                                                                             \
        struct code code_;                                                                         \
        __asm__(".pushsection .data\n.zero 16\n1: " text "\n2: .zero 16\n.popsection\n"            \
                "lea 1b(%%rip), %0; lea 2b(%%rip), %1"                                             \
                : "=r"(code_.start), "=r"(code_.end));                                             \
        code_;                                                                                     \
    })

#define MOVABLE(text)                                                                              \
    do {                                                                                           \
        const struct code code = CODE(text);                                                       \
        assert_int_equal(decode_movable_length(code.start), code.end - code.start);                \
    } while (0)
#define REFUSED(text) assert_int_equal(decode_movable_length(CODE(text).start), 0)

void own_mcount(void)
{
    fail();
}

void own_fentry(void)
{
    fail_msg("never called");
}

bool memory_copy_checked(void *to, uintptr_t from, size_t size)
{
    if (from == 0)
        return false;
    memcpy(to, (const void *)from, size);
    return true;
}

static void knows_the_length_of_what_prologues_hold(void **state)
{
    (void)state;
    MOVABLE("endbr64");
    MOVABLE("push %%rbp");
    MOVABLE("push %%r15");
    MOVABLE("pushq -8(%%r10)");
    MOVABLE("mov %%rsp, %%rbp");
    MOVABLE("mov %%edi, -20(%%rbp)");
    MOVABLE("mov %%di, -2000(%%rbp)");
    MOVABLE("mov %%rdi, (%%rsp)");
    MOVABLE("mov 16(, %%rax, 8), %%rcx");
    MOVABLE("movzbl %%sil, %%eax");
    MOVABLE("lea 8(%%rsp), %%r10");
    MOVABLE("sub $24, %%rsp");
    MOVABLE("sub $4096, %%rsp");
    MOVABLE("subw $4096, %%cx");
    MOVABLE("and $-64, %%rsp");
    MOVABLE("orq $0, (%%rsp)");
    MOVABLE("movsd %%xmm0, -8(%%rbp)");
    MOVABLE("movaps %%xmm9, 256(%%rsp)");
    MOVABLE("vmovaps %%ymm0, 32(%%rsp)");
    MOVABLE("vmovups %%ymm0, (%%r12)");
    MOVABLE("vmovaps %%zmm0, 64(%%rsp)");
    MOVABLE("fldt 16(%%rbp)");
    MOVABLE("nopw 0(%%rax, %%rax, 1)");
}

static void refuses_branches_and_what_depends_on_its_address(void **state)
{
    (void)state;
    REFUSED("lea 0(%%rip), %%rax");
    REFUSED("movsd 0(%%rip), %%xmm0");
    REFUSED("vmovaps 0(%%rip), %%ymm0");
    REFUSED("pushq 0(%%rip)");
    REFUSED("call 2f");
    REFUSED("call *%%rax");
    REFUSED("jmp *(%%rax)");
    REFUSED("jne 1b");
    REFUSED("jne 1b + 4096");
    REFUSED("ret");
    REFUSED("int3");
    REFUSED("syscall");
    REFUSED("vpshufb %%ymm0, %%ymm1, %%ymm2");
}

/* The size of the prologue that is copied, or -1. */
static int prologue_of(struct code code, bool fentry)
{
    struct hook_call call;
    assert_true(decode_hook_call((uintptr_t)code.end, &call));
    assert_int_equal(call.fentry, fentry);
    uint8_t copy[PROLOGUE_LIMIT];
    size_t size = 0;
    if (!decode_prologue((uintptr_t)code.start, &call, copy, &size))
        return -1;
    assert_int_equal(memcmp(copy, code.start, size), 0);
    return (int)size;
}

#define FRAME "push %%rbp; mov %%rsp, %%rbp;"
#define BEFORE(text) text "; 1: "

static void copies_a_whole_prologue_or_none(void **state)
{
    (void)state;
    assert_int_equal(prologue_of(CODE("call own_fentry"), true), 0);
    assert_int_equal(prologue_of(CODE(FRAME "call own_mcount"), false), 4);
    assert_int_equal(prologue_of(CODE(FRAME ".byte 0x67; call own_mcount"), false), 4);
    assert_int_equal(
        prologue_of(CODE(BEFORE("3: .quad own_mcount") FRAME "call *3b(%%rip)"), false), 4);
    assert_int_equal(
        prologue_of(CODE(BEFORE("3: .quad own_fentry; 4: endbr64; jmp *3b(%%rip)") "call 4b"),
                    true),
        0);
    assert_int_equal(prologue_of(CODE(FRAME "jne 1b; call own_mcount"), false), -1);
    assert_int_equal(prologue_of(CODE(".fill 200, 1, 0x90; call own_mcount"), false), -1);
    /* What looks like the call is the end of a longer instruction. */
    assert_int_equal(prologue_of(CODE(".byte 0x48, 0x81, 0xec; call own_mcount"), false), -1);
}

static void tells_calls_from_what_looks_like_them(void **state)
{
    (void)state;
    const struct code call = CODE("call 1b");
    assert_int_equal(decode_direct_call((uintptr_t)call.end), (uintptr_t)call.start);
    assert_false(decode_hook_call((uintptr_t)call.end, &(struct hook_call){0}));
    assert_int_equal(decode_direct_call((uintptr_t)CODE("call *4096(%%rax, %%rbp, 8)").end), 0);
    assert_int_equal(decode_direct_call((uintptr_t)CODE("call *%%rax").end), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knows_the_length_of_what_prologues_hold),
        cmocka_unit_test(refuses_branches_and_what_depends_on_its_address),
        cmocka_unit_test(copies_a_whole_prologue_or_none),
        cmocka_unit_test(tells_calls_from_what_looks_like_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
