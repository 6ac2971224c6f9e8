#define COUNT 20
	.section .rodata
	.globl Count
	.p2align 2
Count:	.long COUNT
	.section .note.GNU-stack, "", %progbits
