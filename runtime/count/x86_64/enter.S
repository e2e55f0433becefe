/* SPDX-License-Identifier: MIT */
/* The -finstrument-functions entry hook. It does what the one in count/enter_exit.c does for other
 * processors, but saves no register, which makes it twice as fast. Context: hook. */
#include <cet.h>

#include "base/table_layout.h"
#include "count/shadow_layout.h"
#include "count/hook_layout.h"

#define ENTRY(field) TABLE_ENTRIES + field(%rax, %rcx)
#define NEW(field) SHADOW_FRAME_SIZE + field(%r9)

/* Pushes a frame with the depth in rcx, and leaves its address in r10. */
.macro PUSH_FRAME
    lea NEW(0), %r10
    mov %r10, %fs:SHADOW_TOP(%r8)
    mov %rdi, NEW(SHADOW_FUNCTION)
    mov %rsi, NEW(SHADOW_SITE)
    mov %rdx, NEW(SHADOW_ENTERED_AT)
    mov %rcx, NEW(SHADOW_DEPTH)
.endm

    .text
    .p2align 6
    .globl __cyg_profile_func_enter
    .type __cyg_profile_func_enter, @function
__cyg_profile_func_enter:
    .cfi_startproc
    _CET_ENDBR
    mov (%rsp), %rdx
    mov hook_tls_offset(%rip), %rax
    test %rax, %rax
    jz 5f
    mov shadow_state@gottpoff(%rip), %r8
    mov %fs:SHADOW_TOP(%r8), %r9
    mov %fs:(%rax), %rax
    cmp %fs:SHADOW_TOP_LIMIT(%r8), %r9
    jae 5f
    mov THREAD_CACHE(%rax), %rax
    test %rax, %rax
    jz 5f
    mov SHADOW_ENTERED_AT(%r9), %r10
    lea (%rsi, %r10), %rcx
    imul $TABLE_MIX_SECOND, %rcx, %rcx
    add %rdx, %rcx
    imul $TABLE_MIX_ALL, %rcx, %rcx
    shr $TABLE_HASH_SHIFT, %rcx
1:  and TABLE_MASK(%rax), %rcx
    cmp %rdx, ENTRY(TABLE_FIRST)
    jne 4f
    cmp %rsi, ENTRY(TABLE_SECOND)
    jne 4f
    cmp %r10, ENTRY(TABLE_THIRD)
    jne 4f
    mov ENTRY(TABLE_VALUE), %rax
    mov $-8, %rcx
    sub %rsp, %rcx
    test $SHADOW_INLINED, %al
    jnz 3f
    cmp %rcx, SHADOW_DEPTH(%r9)
    jae 5f
2:  test $SHADOW_TIMED, %al
    jnz 6f
    incq (%rax)
    PUSH_FRAME
    ret

6:  PUSH_FRAME
    mov %r10, %rdi
    mov %rax, %rsi
    cmpb $0, ticks + TICKS_FROM_PROCESSOR(%rip)
    je enter_at_any_clock
    mov %eax, %ecx
    rdtsc
    shl $32, %rdx
    or %rax, %rdx
    and $~SHADOW_MARKS, %rsi
    test $SHADOW_LINKED, %cl
    jnz enter_linked
    jmp enter_unlinked

3:  lea SHADOW_INLINED(%rcx), %r10
    mov SHADOW_DEPTH(%r9), %rcx
    or $SHADOW_INLINED, %rcx
    sub $SHADOW_INLINED, %rax
    cmp %r10, %rcx
    jbe 2b
    jmp 5f

4:  cmpq $0, ENTRY(TABLE_FIRST)
    lea TABLE_ENTRY_SIZE(%rcx), %rcx
    jne 1b
5:  mov $-8, %rcx
    sub %rsp, %rcx
    jmp enter_otherwise
    .cfi_endproc
    .size __cyg_profile_func_enter, . - __cyg_profile_func_enter

    .section .note.GNU-stack, "", @progbits
