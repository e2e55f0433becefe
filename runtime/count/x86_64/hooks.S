/* SPDX-License-Identifier: MIT */
/* The -pg hooks: find the arc's counter in the thread's cache and add one. Every register but the
 * flags is kept. No lock and no atomic: the counter is the thread's own, and a signal handler
 * cannot come inside one instruction. Context: hook. */
#include <cet.h>

#include "base/table_layout.h"
#include "count/hook_layout.h"

/* In the red zone, which a signal handler leaves alone. */
#define SAVED_R11 -8
#define SAVED_RAX -16
#define SAVED_RCX -24
#define SAVED_RDX -32
#define STUB_CALLEE -40
#define STUB_SITE -48 /* where the stub of a first call has put it */
#define SAVED_END 48

#define ENTRY(field) TABLE_ENTRIES + field(%rax, %rcx)

.macro BEGIN name
    .p2align 6
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    .cfi_startproc
    _CET_ENDBR
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro EXPORT name, own
    .globl \name
    .type \name, @function
    .set \name, \own
.endm

/* Expects the callee in r11. `site` is where the callee's return address is. */
.macro COUNT site, missed
    mov %rax, SAVED_RAX(%rsp)
    mov %rcx, SAVED_RCX(%rsp)
    mov %rdx, SAVED_RDX(%rsp)
    mov \site, %rdx
    mov hook_tls_offset(%rip), %rax
    test %rax, %rax
    jz 4f
    mov %fs:(%rax), %rax
    mov THREAD_CACHE(%rax), %rax
    test %rax, %rax
    jz 4f
    imul $TABLE_MIX_SECOND, %rdx, %rcx
    add %r11, %rcx
    imul $TABLE_MIX_ALL, %rcx, %rcx
    shr $TABLE_HASH_SHIFT, %rcx
1:  and TABLE_MASK(%rax), %rcx
    cmp %r11, ENTRY(TABLE_FIRST)
    jne 3f
    cmp %rdx, ENTRY(TABLE_SECOND)
    jne 3f
    mov ENTRY(TABLE_VALUE), %rax
    incq (%rax)
    testq $HOT_CALLS - 1, (%rax)
    jz 5f
2:  mov SAVED_RAX(%rsp), %rax
    mov SAVED_RCX(%rsp), %rcx
    mov SAVED_RDX(%rsp), %rdx
    mov SAVED_R11(%rsp), %r11
    ret

3:  cmpq $0, ENTRY(TABLE_FIRST)
    lea TABLE_ENTRY_SIZE(%rcx), %rcx
    jne 1b
4:  lea \missed(%rip), %rax
    jmp 6f
5:  lea hot_arcs_notice(%rip), %rax
6:  lea 16(%rsp), %rcx
    sub $SAVED_END, %rsp
    .cfi_adjust_cfa_offset SAVED_END
    call call_c
    add $SAVED_END, %rsp
    .cfi_adjust_cfa_offset -SAVED_END
    jmp 2b
.endm

/* Saving registers is most of a hook's cost, so the first entry is tried with only two. */
.macro HOOK name, site, missed
BEGIN \name
    mov %r11, SAVED_R11(%rsp)
    mov hook_tls_offset(%rip), %r11
    test %r11, %r11
    jz 8f
    mov %fs:(%r11), %r11
    mov THREAD_CACHE(%r11), %r11
    test %r11, %r11
    jz 8f
    mov %rax, SAVED_RAX(%rsp)
    imul $TABLE_MIX_SECOND, \site, %rax
    add (%rsp), %rax
    imul $TABLE_MIX_ALL, %rax, %rax
    shr $TABLE_HASH_SHIFT, %rax
    and TABLE_MASK(%r11), %rax
    add %rax, %r11
    mov (%rsp), %rax
    cmp %rax, TABLE_ENTRIES + TABLE_FIRST(%r11)
    jne 7f
    mov \site, %rax
    cmp %rax, TABLE_ENTRIES + TABLE_SECOND(%r11)
    jne 7f
    mov TABLE_ENTRIES + TABLE_VALUE(%r11), %r11
    mov (%r11), %eax
    inc %eax
    test $HOT_CALLS - 1, %eax
    jz 7f
    mov SAVED_RAX(%rsp), %rax
    incq (%r11)
    mov SAVED_R11(%rsp), %r11
    ret

7:  mov SAVED_RAX(%rsp), %rax
8:  mov (%rsp), %r11
    COUNT \site, \missed
END \name
.endm

/* To an unwinder, this one returns to the callee: the stub has no unwind table. */
.macro STUB_HOOK name, site, missed
BEGIN \name
    mov %r11, STUB_CALLEE(%rsp)
    .cfi_offset %rip, STUB_CALLEE - 8
    COUNT \site, \missed
END \name
.endm

/* And this one to whoever called the stub, whose return address lies just above the stub's. */
.macro ENTRY_HOOK name, site, missed
BEGIN \name
    .cfi_def_cfa_offset 16
    COUNT \site, \missed
END \name
.endm

    .text

HOOK own_mcount, 8(%rbp), mcount_missed
HOOK own_fentry, 8(%rsp), fentry_missed
STUB_HOOK mcount_from_stub, 8(%rbp), mcount_missed
STUB_HOOK fentry_from_stub, 8(%rsp), fentry_missed
ENTRY_HOOK function_from_stub, 8(%rsp), mcount_missed
ENTRY_HOOK first_call_from_stub, STUB_SITE(%rsp), mcount_missed
ENTRY_HOOK slot_from_stub, 8(%rsp), arcs_miss_slot

EXPORT mcount, own_mcount
EXPORT _mcount, own_mcount
EXPORT __fentry__, own_fentry

/* Calls rax(r11, rdx, rcx), C that uses no vector register, and keeps the registers that the hook
 * has not saved. The stack may have any alignment. */
    .type call_c, @function
call_c:
    .cfi_startproc
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    push %rdi
    push %rsi
    push %r8
    push %r9
    push %r10
    and $-16, %rsp
    mov %r11, %rdi
    mov %rdx, %rsi
    mov %rcx, %rdx
    call *%rax
    mov -8(%rbp), %rdi
    mov -16(%rbp), %rsi
    mov -24(%rbp), %r8
    mov -32(%rbp), %r9
    mov -40(%rbp), %r10
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
END call_c

    .section .note.GNU-stack, "", @progbits
