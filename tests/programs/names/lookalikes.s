# Bytes that look like branches to `target`, and are not.
	.macro function name
	.globl \name
	.type \name, @function
\name:
	.endm
	.macro end name
	.size \name, . - \name
	.endm

	.text
	function target
	ret
	end target

	function forward
	jmp target
	end forward

# movabs, whose operand holds a jump.
	function hides_jump
	.byte 0x48, 0xb8, 0xe9
	.long target - . - 4
	.byte 0, 0, 0
	jmp *%rdi
	end hides_jump

# A table among the code, which starts like a jump.
	function holds_data
	jmp *%rdi
	.byte 0xe9
	.long target - . - 4
	.byte 0x0f, 0x04
	end holds_data

	function main
	call hides_jump
	call holds_data
	call forward
# mov $0xe8, %al, and then four bytes that end in an indirect call. Read from the 0xe8 on, the
# five are a direct call to far_forward.
	.byte 0xb0, 0xe8
	.byte 0x90, 0xff, 0x50, 0x00
	ret
	end main
	.skip 0x50ff90 - 1

	function far_forward
	jmp target
	end far_forward

	.section .note.GNU-stack, "", @progbits
