/* SPDX-License-Identifier: MIT */
/* arch_call_on_stack: see arch.h. Context: hook, with all signals blocked. */
#include "assembly.inc"

#define VECTORS_SIZE 512

.macro EACH_VECTOR operation
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \operation q\n, [sp, 16 * \n]
    .endr
    .irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    \operation q\n, [sp, 16 * \n]
    .endr
.endm

    .hidden arch_call_on_stack
BEGIN arch_call_on_stack
    PACIASP
    .cfi_negate_ra_state
    stp x29, x30, [sp, -16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29

    sub sp, x2, VECTORS_SIZE
    EACH_VECTOR str
    mov x2, x0
    mov x0, x1
    blr x2
    EACH_VECTOR ldr

    mov sp, x29
    .cfi_def_cfa_register sp
    ldp x29, x30, [sp], 16
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    AUTIASP
    .cfi_negate_ra_state
    ret
END arch_call_on_stack
