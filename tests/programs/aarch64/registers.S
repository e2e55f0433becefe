/* Both ends of a call that passes something in every register that a callee may change, except the
 * two that belong to the PLT. A `struct registers` has x0 to x15, x18, a gap, and then q0 to q31. */

.macro EACH_REGISTER operation, base
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \operation x\n, [\base, 8 * \n]
    .endr
    \operation x18, [\base, 128]
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    \operation q\n, [\base, 144 + 16 * \n]
    .endr
.endm

.macro FUNCTION name
    .globl \name
    .type \name, %function
\name:
    .cfi_startproc
    hint 34 /* bti c */
.endm

    .text
#ifdef LIBRARY
/* Stores the registers at x19. */
FUNCTION take_registers
    EACH_REGISTER str, x19
    ret
    .cfi_endproc
    .size take_registers, . - take_registers
#else
/* void pass_registers(const struct registers *sent, struct registers *received) */
FUNCTION pass_registers
    stp x19, x30, [sp, -16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x19, -16
    .cfi_offset x30, -8
    mov x19, x1
    mov x16, x0
    EACH_REGISTER ldr, x16
    bl take_registers
    ldp x19, x30, [sp], 16
    .cfi_def_cfa_offset 0
    .cfi_restore x19
    .cfi_restore x30
    ret
    .cfi_endproc
    .size pass_registers, . - pass_registers
#endif

    .section .note.GNU-stack, "", %progbits
