/* SPDX-License-Identifier: MIT */
/* The hooks of -pg and of library calls: find the arc's counter in the thread's cache and add one.
 * Context: hook. */
#include "assembly.inc"
#include "base/table_layout.h"
#include "count/hook_layout.h"

#define AUTIA1716 hint 12

/* Counts the call of `callee` that returns to x30, and then runs the macro `finish`. Control goes on
 * past this macro if the cache does not have the arc. It changes the flags, x1 to x4 and nothing
 * else. */
.macro COUNT callee, finish
    adrp x3, hook_tls_offset
    ldr x3, [x3, :lo12:hook_tls_offset]
    cbz x3, 4f
    mrs x4, tpidr_el0
    ldr x3, [x4, x3]
    ldr x1, [x3, THREAD_CACHE]
    cbz x1, 4f

    ldr x3, .Lmix_second
    ldr x4, .Lmix_all
    madd x2, x30, x3, \callee
    mul x2, x2, x4
    ldr x4, [x1, TABLE_MASK]
    and x2, x4, x2, lsr TABLE_HASH_SHIFT
1:  add x2, x1, x2
    ldp x3, x4, [x2, TABLE_ENTRIES + TABLE_FIRST]
    cmp x3, \callee
    ccmp x4, x30, 0, eq
    b.ne 3f

    /* The counter is the thread's own, but a signal handler may count the same arc between a load
     * and a store. Taking a signal makes the exclusive store fail. */
    ldr x2, [x2, TABLE_ENTRIES + TABLE_VALUE]
2:  ldxr x3, [x2]
    add x3, x3, 1
    stxr w4, x3, [x2]
    cbnz w4, 2b
    \finish

3:  sub x2, x2, x1
    add x2, x2, TABLE_ENTRY_SIZE
    ldr x4, [x1, TABLE_MASK]
    and x2, x2, x4
    cbnz x3, 1b
4:
.endm

.macro RETURN_TO_CALLEE
    ret x0
.endm

/* Compilers treat this as an ordinary call, so it needs to keep no argument register. */
BEGIN _mcount
    /* gcc passes the site in x0 but clang does not; both have put it in the frame record. It may
     * be signed, and only x30 can be stripped on every core. */
    mov x0, x30
    .cfi_register x30, x0
    ldr x30, [x29, 8]
    XPACLRI
    COUNT x0, RETURN_TO_CALLEE
    mov x1, x30
    mov x30, x0
    .cfi_restore x30
    mov w2, 1
    b arcs_miss
END _mcount

.macro LEAVE_FOR_TARGET
    .cfi_remember_state
    ldp x3, x4, [sp, 16]
    ldp x1, x2, [sp], 32
    .cfi_def_cfa_offset 0
    br x17
    .cfi_restore_state
.endm

/* A patched PLT entry jumps to one of these, with its slot's address in x16. Each then finishes
 * what the entry was doing, so the function or the lazy resolver finds every register as it would
 * have. Only the flags differ, which the ABI lets a PLT change. */
.macro SLOT_HOOK name, authenticate:vararg
    .hidden \name
BEGIN \name
    ldr x17, [x16]
    \authenticate
    stp x1, x2, [sp, -32]!
    .cfi_def_cfa_offset 32
    stp x3, x4, [sp, 16]
    COUNT x16, LEAVE_FOR_TARGET
    b slot_missed
END \name
.endm

SLOT_HOOK slot_hook
SLOT_HOOK signed_slot_hook, AUTIA1716

/* The rest of either, for an arc that the cache does not have. The C that it calls uses no vector
 * register, and arch_call_on_stack saves them for the C that does. */
    .type slot_missed, %function
slot_missed:
    .cfi_startproc
    .cfi_def_cfa_offset 32
    stp x29, x30, [sp, -144]!
    .cfi_def_cfa_offset 176
    .cfi_offset x29, -176
    .cfi_offset x30, -168
    mov x29, sp
    str x0, [sp, 16]
    stp x5, x6, [sp, 32]
    stp x7, x8, [sp, 48]
    stp x9, x10, [sp, 64]
    stp x11, x12, [sp, 80]
    stp x13, x14, [sp, 96]
    stp x15, x16, [sp, 112]
    stp x17, x18, [sp, 128]
    mov x0, x16
    mov x1, x30
    bl arcs_miss_slot
    ldr x0, [sp, 16]
    ldp x5, x6, [sp, 32]
    ldp x7, x8, [sp, 48]
    ldp x9, x10, [sp, 64]
    ldp x11, x12, [sp, 80]
    ldp x13, x14, [sp, 96]
    ldp x15, x16, [sp, 112]
    ldp x17, x18, [sp, 128]
    ldp x29, x30, [sp], 144
    .cfi_def_cfa_offset 32
    .cfi_restore x29
    .cfi_restore x30
    LEAVE_FOR_TARGET
END slot_missed

    .p2align 3
.Lmix_second:
    .quad TABLE_MIX_SECOND
.Lmix_all:
    .quad TABLE_MIX_ALL

.if TABLE_SECOND != TABLE_FIRST + 8
    .error "the hook loads the two words of a key as a pair"
.endif
