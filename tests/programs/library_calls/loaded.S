/* Each function loads a slot into a register and calls that, as clang does with -fno-plt. Only the
 * first two never let the program see the value. */
#define BEGIN(name) .globl name; .type name, @function; name: .cfi_startproc; \
    push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16; \
    mov plain_next@GOTPCREL(%rip), %rbx; call *%rbx
#define END(name) pop %rbx; .cfi_def_cfa_offset 8; ret; .cfi_endproc; .size name, . - name

BEGIN(only_calls)
1:  mov %eax, %edi
    call *%rbx
    cmp $3000, %eax
    jl 1b
END(only_calls)

BEGIN(calls_a_copy)
    mov %rbx, %r11
    xor %ebx, %ebx
    call *%r11
    mov %rbx, %rax
END(calls_a_copy)

BEGIN(returns_it)
    mov %rbx, %rax
END(returns_it)

BEGIN(stores_it)
    mov %rbx, -8(%rsp)
    mov -8(%rsp), %rax
END(stores_it)

BEGIN(indexes_by_it)
    xor %eax, %eax
    lea (%rax,%rbx), %rax
END(indexes_by_it)

BEGIN(moves_it_to_a_vector)
    movq %rbx, %xmm0
    movq %xmm0, %rax
END(moves_it_to_a_vector)

BEGIN(passes_it_on)
    mov %rbx, %rdi
    call identity
END(passes_it_on)

BEGIN(returns_it_after_a_branch)
    test %eax, %eax
    jnz 1f
    xor %ebx, %ebx
1:  mov %rbx, %rax
END(returns_it_after_a_branch)

BEGIN(returns_it_after_a_table)
    lea 1f(%rip), %rax
    jmp *%rax
1:  mov %rbx, %rax
END(returns_it_after_a_table)

identity:
    mov %rdi, %rax
    ret

.section .note.GNU-stack, "", @progbits
