/* SPDX-License-Identifier: MIT */
/* A function for each thing that makes patching hard. Each `case` is called with 1 to 100.
 *
 * A line "expect NAME OUTCOME [CALLS]" gives the way of patching it and its calls, by default 100;
 * or the reason for leaving it alone. "+detour" means that a loop is led past the count. */

.macro function name, alignment=4
        .p2align \alignment
        .type \name, @function
\name:  .cfi_startproc
.endm

.macro case name, alignment=4
        .pushsection .data.rel.ro.cases, "aw"
        .quad \name
        .popsection
        function \name, \alignment
.endm

.macro end name
        .cfi_endproc
        .size \name, . - \name
.endm

.macro cold name
        .section .text.unlikely, "ax"
        function \name, 0
.endm

/* Puts what follows out of reach of a short jump, in code that can be neither moved nor used. */
.macro distance
        .rept 45
        mov %r8, %r8
        .endr
.endm

/* Keeps padding away from its neighbours. */
.macro wall
        .p2align 4, 0x90
        .fill 144, 1, 0xf4
.endm

        .section .data.rel.ro.cases, "aw"
        .p2align 3
        .globl cases
cases:
        .text

/* ---- The ways ---- */

// expect plain jump
case plain
        lea 1(%rdi), %rax
        add %rdi, %rax
        ret
end plain

// expect relative_operand jump
case relative_operand
        mov seven(%rip), %rax
        add %rdi, %rax
        ret
end relative_operand

// expect into_padding jump
case into_padding
        mov %edi, %eax
        ret
end into_padding

// expect marked jump
case marked
        endbr64
        mov %edi, %eax
        ret
end marked

// expect helper jump 400
function helper
        lea 3(%rdi), %rax
        inc %rax
        ret
end helper

// expect calls_at_once call
case calls_at_once
        push %rbx
        .cfi_adjust_cfa_offset 8
        call helper
        pop %rbx
        .cfi_adjust_cfa_offset -8
        ret
end calls_at_once

// expect calls_through_register hop
case calls_through_register
        push %rbx
        .cfi_adjust_cfa_offset 8
        mov %edi, %edi
        call *pointer_to_helper(%rip)
        pop %rbx
        .cfi_adjust_cfa_offset -8
        ret
end calls_through_register

// expect tail_calls jump
case tail_calls
        jmp helper
end tail_calls

// expect tail_calls_if jump
case tail_calls_if
        test %edi, %edi
        jne helper
        ret
end tail_calls_if

// expect only_tail_called jump
function only_tail_called
        lea 9(%rdi), %rax
        ret
end only_tail_called

// expect its_only_caller jump
case its_only_caller
        add $1, %rdi
        jmp only_tail_called
end its_only_caller

/* With no padding, a short function hops into the bytes that its neighbour has moved. */
        wall
// expect packed_long jump
case packed_long, 0
        lea 1(%rdi), %rax
        add $2, %rax
        add %rdi, %rax
        ret
end packed_long
// expect packed_short hop
case packed_short, 0
        mov %edi, %eax
        ret
end packed_short
// expect packed_too_late no_room
case packed_too_late, 0
        mov %edi, %eax
        ret
end packed_too_late
        .fill 144, 1, 0xf4

/* What is behind a call is no padding, for all that can be known. */
// expect ends_in_call unmovable
function ends_in_call
        call *%rdi
end ends_in_call
// expect behind_call no_room
        .fill 16, 1, 0x90
case behind_call, 0
        mov %edi, %eax
        ret
end behind_call
        .fill 144, 1, 0xf4

// expect system_call unmovable
function system_call
        syscall
        ret
end system_call

// expect counts_in_rcx unmovable
function counts_in_rcx
        jrcxz 1f
        dec %rcx
1:      ret
end counts_in_rcx

// expect patchable jump
case patchable
        endbr64
1:      .fill 5, 1, 0x90
        mov %edi, %eax
        ret
        .pushsection __patchable_function_entries, "aw"
        .quad 1b
        .popsection
end patchable

/* Zeros between sections do not run on into the next function. */
        .fill 7, 1, 0
        nop
// expect behind_zeros jump
case behind_zeros, 0
        lea 4(%rdi), %rax
        ret
end behind_zeros

/* ---- Labels among the first bytes ---- */

// expect skips_forward jump
case skips_forward
        test %edi, %edi
        jne 1f
        ret
1:      mov %edi, %eax
        ret
end skips_forward

// expect early_loop jump
case early_loop
        xor %eax, %eax
1:      add %rdi, %rax
        dec %rdi
        jne 1b
        ret
end early_loop

// expect early_long_loop hop
case early_long_loop
        xor %eax, %eax
1:      add %rdi, %rax
        distance
        dec %rdi
        jne 1b
        ret
end early_long_loop

// expect shares_its_tail hop
case shares_its_tail
        inc %edi
.Lshared_tail:
        lea 5(%rdi), %rax
        ret
end shares_its_tail

// expect borrows_a_tail jump
case borrows_a_tail
        add %rdi, %rdi
        jmp .Lshared_tail
end borrows_a_tail

// expect entered_from_bare_code hop
case entered_from_bare_code
        inc %edi
1:      lea 6(%rdi), %rax
        ret
end entered_from_bare_code
        .p2align 4
        .pushsection .data.rel.ro.cases
        .quad bare_code
        .popsection
bare_code:
        add %rdi, %rdi
        jmp 1b

// expect relative_table hop
case relative_table
        xor %eax, %eax
1:      add %rdi, %rax
        shr %edi
        setne %cl
        movzbl %cl, %ecx
        lea 3f(%rip), %rdx
        movslq (%rdx,%rcx,4), %rcx
        add %rdx, %rcx
        jmp *%rcx
2:      ret
        .pushsection .rodata
        .p2align 2
3:      .long 2b - 3b, 1b - 3b, 0
        .popsection
end relative_table

// expect table_of_labels hop
case table_of_labels
        xor %eax, %eax
1:      add %rdi, %rax
        shr %edi
        setne %cl
        movzbl %cl, %ecx
        lea 3f(%rip), %rdx
        jmp *(%rdx,%rcx,8)
2:      ret
        .pushsection .data.rel.ro, "aw"
        .p2align 3
3:      .quad 2b, 1b, 0
        .popsection
end table_of_labels

// expect label_in_operand hop
case label_in_operand
        inc %edi
.Lin_operand:
        lea 7(%rdi), %rax
        ret
end label_in_operand

// expect takes_a_label jump
case takes_a_label
#ifdef __PIE__
        lea .Lin_operand(%rip), %rax
#else
        mov $.Lin_operand, %eax
#endif
        jmp *%rax
end takes_a_label

// expect label_differences not_decoded
case label_differences
        xor %eax, %eax
1:      add %rdi, %rax
        lea 2f(%rip), %rdx
        shr %edi
        je 3f
        sub $2f - 1b, %rdx
3:      jmp *%rdx
2:      ret
end label_differences

// expect differences_after_push hop
case differences_after_push
        push %rbx
        .cfi_adjust_cfa_offset 8
        push %rbp
        .cfi_adjust_cfa_offset 8
1:      lea 2f(%rip), %rdx
        shr %edi
        je 3f
        sub $2f - 1b, %rdx
3:      jmp *%rdx
2:      pop %rbp
        .cfi_adjust_cfa_offset -8
        pop %rbx
        .cfi_adjust_cfa_offset -8
        mov %edi, %eax
        ret
end differences_after_push

// expect differences_by_retpoline not_decoded
case differences_by_retpoline
        xor %ecx, %ecx
1:      add %rdi, %rcx
        lea 2f(%rip), %rax
        shr %edi
        je retpoline
        sub $2f - 1b, %rax
        jmp retpoline
2:      mov %rcx, %rax
        ret
end differences_by_retpoline

// expect landing_pad hop 0
function landing_pad
        .cfi_lsda 0x1b, .Lhandlers
        jmp 2f
1:      mov %rax, %rdi
2:      call *%rsi
3:      ret
        .pushsection .gcc_except_table, "a"
.Lhandlers:
        .byte 0xff, 0xff, 1, 4
        .byte 2b - landing_pad, 3b - 2b, 1b - landing_pad, 0
        .popsection
end landing_pad

/* ---- Loops back to the entry ---- */

// expect small_loop jump
case small_loop
        shr %edi
        jne small_loop
        mov %edi, %eax
        ret
end small_loop

// expect marked_loop jump
case marked_loop
        endbr64
1:      shr %edi
        jne 1b
        mov %edi, %eax
        ret
end marked_loop

// expect long_loop jump+detour
case long_loop
        distance
        shr %edi
        jne long_loop
        mov %edi, %eax
        ret
end long_loop

// expect leaf jump 580
function leaf
        mov %edi, %eax
        ret
end leaf

/* It goes round once for each bit of the numbers 1 to 100, and those have 580. */
// expect loop_with_call jump+detour
case loop_with_call
        push %rdi
        .cfi_adjust_cfa_offset 8
        shrq (%rsp)
        call leaf
        pop %rdi
        .cfi_adjust_cfa_offset -8
        test %edi, %edi
        jne loop_with_call
        ret
end loop_with_call

// expect marked_self_tail_call jump+detour
case marked_self_tail_call
        endbr64
        mov %edi, %eax
        shr %edi
        distance
        jne marked_self_tail_call
        ret
end marked_self_tail_call

// expect table_to_entry loop
case table_to_entry
1:      shr %edi
        setne %cl
        movzbl %cl, %ecx
        lea 3f(%rip), %rdx
        movslq (%rdx,%rcx,4), %rcx
        add %rdx, %rcx
        jmp *%rcx
2:      mov %edi, %eax
        ret
        .pushsection .rodata
        .p2align 2
3:      .long 2b - 3b, 1b - 3b, 0
        .popsection
end table_to_entry

// expect label_at_entry loop
case label_at_entry
1:      shr %edi
        setne %cl
        movzbl %cl, %ecx
        lea 3f(%rip), %rdx
        jmp *(%rdx,%rcx,8)
2:      mov %edi, %eax
        ret
        .pushsection .data.rel.ro, "aw"
        .p2align 3
3:      .quad 2b, 1b, 0
        .popsection
end label_at_entry

/* Between them they go round 580 times: 319 of those in the first. */
// expect ping jump 319
case ping
        mov %edi, %eax
        shr %edi
        je 1f
        jmp pong
1:      ret
end ping
// expect pong jump 261
function pong
        mov %edi, %eax
        shr %edi
        je 1f
        jmp ping
1:      ret
end pong

/* The hop of a short loop takes the place of its neighbour's jump into a library. */
        wall
// expect ends_in_library jump
case ends_in_library, 0
        lea -50(%rdi), %rdi
        nop
        jmp *labs@GOTPCREL(%rip)
end ends_in_library
// expect loops_beside_it jump+detour
case loops_beside_it, 0
        .rept 34
        mov %r8, %r8
        .endr
        shr %edi
        jne loops_beside_it
        mov %edi, %eax
        ret
end loops_beside_it
        .fill 144, 1, 0xf4

/* ---- Parts of functions ---- */

// expect loops_through_part jump+detour
case loops_through_part
        mov %edi, %eax
        shr %edi
        jne looping_part
1:      ret
end loops_through_part
// expect looping_part part
cold looping_part
        cmp $1, %edi
        je 1b
        jmp loops_through_part
end looping_part
        .text

// expect may_loop_through_part loop
case may_loop_through_part
        mov %edi, %eax
        shr %edi
        jne doubtful_part
        ret
end may_loop_through_part
// expect doubtful_part part
cold doubtful_part
        mov %edi, %edi
        jmp may_loop_through_part
end doubtful_part
        .text

// expect has_framed_part jump
case has_framed_part
        push %rbx
        .cfi_adjust_cfa_offset 8
        jmp framed_part
end has_framed_part
// expect framed_part part
cold framed_part
        .cfi_adjust_cfa_offset 8
        lea 2(%rdi), %rax
        pop %rbx
        .cfi_adjust_cfa_offset -8
        ret
end framed_part
        .text

// expect has_frameless_part jump
case has_frameless_part
        jmp frameless_part
end has_frameless_part
// expect frameless_part part
cold frameless_part
        lea 2(%rdi), %rax
        ret
end frameless_part
        .text

/* lld and mold may put a cold part straight behind its function. */
.macro switch_to_next_function name, entry_size
case \name
        mov %rdi, -16(%rsp)
        mov %rdi, -24(%rsp)
        and $1, %edi
        lea 3f(%rip), %rdx
.if \entry_size == 4
        movslq (%rdx,%rdi,4), %rax
        add %rdx, %rax
        jmp *%rax
.else
        jmp *(%rdx,%rdi,8)
.endif
1:      mov %edi, %eax
        ret
end \name
function \name\()_part, 0
2:      movq $7, -8(%rsp)
        mov -16(%rsp), %rax
        add -24(%rsp), %rax
        ret
end \name\()_part
        .pushsection .data.rel.ro, "aw"
        .p2align 3
.if \entry_size == 4
3:      .long 1b - 3b, 2b - 3b, 0
.else
3:      .quad 1b, 2b, 0
.endif
        .popsection
.endm

// expect by_distance jump
// expect by_distance_part perhaps_part
switch_to_next_function by_distance, 4
// expect by_address jump
// expect by_address_part perhaps_part
switch_to_next_function by_address, 8

/* Only its name shows that this is a part, so it is patched. That adds no call to its function. */
// expect falls_cold jump
case falls_cold
        inc %rdi
        jmp falls_cold.cold
end falls_cold
function falls_cold.cold, 0
        lea 2(%rdi), %rax
        add %rdi, %rax
        ret
end falls_cold.cold

/* clang's sections of basic blocks state their frame anew. */
// expect has_sections jump
case has_sections
        inc %rdi
        jmp block_section
end has_sections
// expect block_section part
function block_section, 0
        .cfi_def_cfa %rsp, 8
        lea 2(%rdi), %rax
        ret
end block_section

/* ---- Code that is not simply called ---- */

// expect takes_flags not_called
function takes_flags
        mov $0, %eax
        adc %rdi, %rax
        ret
end takes_flags
// expect passes_flags jump
case passes_flags
        cmp $50, %rdi
        jmp takes_flags
end passes_flags

// expect takes_red_zone not_called
function takes_red_zone
        mov -16(%rsp), %rax
        ret
end takes_red_zone
// expect takes_red_zone_by_pointer not_called
function takes_red_zone_by_pointer
        mov -16(%rsp), %rax
        ret
end takes_red_zone_by_pointer
// expect fills_red_zone_for_pointer jump
case fills_red_zone_for_pointer
        mov %rdi, -16(%rsp)
        lea takes_red_zone_by_pointer(%rip), %rax
        jmp *%rax
end fills_red_zone_for_pointer
// expect fills_red_zone jump
case fills_red_zone
        mov %rdi, -16(%rsp)
        jmp takes_red_zone
end fills_red_zone
// expect fills_red_zone_too jump
case fills_red_zone_too
        mov %rdi, -16(%rsp)
        jmp takes_red_zone
end fills_red_zone_too

// expect runs_on jump
case runs_on
        add $1000, %rdi
end runs_on
// expect run_into not_called
case run_into
        lea 1(%rdi), %rax
        ret
end run_into

// expect two_entries not_called
case two_entries
        inc %edi
second_entry:
        lea 1(%rdi), %rax
        ret
end two_entries
// expect calls_second_entry call
case calls_second_entry
        push %rbx
        .cfi_adjust_cfa_offset 8
        call second_entry
        pop %rbx
        .cfi_adjust_cfa_offset -8
        ret
end calls_second_entry

// expect exports_a_label not_called
function exports_a_label
        inc %edi
        .globl exported_label
exported_label:
        lea 1(%rdi), %rax
        ret
end exports_a_label

// expect retpoline not_called
function retpoline
        call 2f
1:      pause
        jmp 1b
2:      mov %rax, (%rsp)
        ret
end retpoline

// expect signal_trampoline not_called
function signal_trampoline
        .cfi_signal_frame
        mov $15, %eax
        syscall
        ud2
end signal_trampoline

// expect _start not_called

/* ---- Data among the code ---- */

// expect holds_data not_decoded
case holds_data
        mov 1f(%rip), %eax
        ret
1:      .long 0x90909090
        ret
end holds_data

// expect hides_code not_decoded
case hides_code
        jmp 1f
        .byte 0xb8
1:      lea 1(%rdi), %rax
        ret
end hides_code

/* The constant behind it only looks like padding. */
        wall
// expect before_constant no_room
case before_constant
        mov %edi, %eax
        ret
end before_constant
1:      .quad 0x9090909090909090
// expect reads_constant jump
case reads_constant, 0
        mov 1b(%rip), %rax
        ret
end reads_constant
        .fill 144, 1, 0xf4

// expect template unmovable
function template
        lea 1(%rdi), %rax
        ret
.Ltemplate_end:
end template
// expect copies_template jump
case copies_template
        lea template(%rip), %rsi
        lea .Ltemplate_end(%rip), %rax
        mov -4(%rax), %eax
        add (%rsi), %eax
        ret
end copies_template

        .section .data.rel.ro.cases
        .quad 0

        .data
        .p2align 3
seven:  .quad 7
pointer_to_helper:
        .quad helper

        .section .note.GNU-stack, "", @progbits
