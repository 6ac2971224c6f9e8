/// \file
/// The SME support routines of Arm's procedure call standard, which Clang calls
/// and which libgcc lacks before GCC 14. They are weak, so a system's own win.
///
/// Callers expect every register to survive but the results, x16, x17 and the
/// flags; the three routines of the lazy save may also change x14 and x15.
///
/// A lazy save is pending while TPIDR2_EL0 points to a block of 16 bytes: the
/// address of a buffer, a 16-bit number of slices, and six bytes of zeros.

  .arch armv9-a+sme2
  .text

#ifdef __ELF__
#define SYMBOL(name) name
#define ABORT .Labort
#define PAGE(name) name
#define WITHIN_PAGE(name) :lo12:name
#else
#define SYMBOL(name) _##name
#define ABORT Labort
#define PAGE(name) _##name@PAGE
#define WITHIN_PAGE(name) _##name@PAGEOFF
#endif

.macro routine name
#ifdef __ELF__
  .weak \name
  .hidden \name
  .variant_pcs \name
  .type \name, %function
#else
  .private_extern \name
  .weak_definition \name
#endif
  .p2align 2
\name:
  .cfi_startproc
  bti c
.endm

.macro end name
  .cfi_endproc
#ifdef __ELF__
  .size \name, . - \name
#endif
.endm

/// Branches unless a bit of the kernel's capability words is set. Changes x16.
.macro unless_capable word, bit, label
  adrp x16, PAGE(__lanewise_hwcaps\word)
  ldr x16, [x16, WITHIN_PAGE(__lanewise_hwcaps\word)]
  tbz x16, \bit, \label
.endm

#define UNLESS_SVE unless_capable 0, 22,
#define UNLESS_SME unless_capable 1, 23,
#define UNLESS_SME2 unless_capable 1, 37,

/// Runs `ldr` or `str` on each slice that the block at x16 asks for.
/// Changes x14 to x16.
.macro transfer_slices operation
  ldp x16, x14, [x16]
  lsr x15, x14, 16
  cbnz x15, ABORT
  cbz x16, 2f
  mov w15, 0
  cbz x14, 2f
1:
  \operation za[w15, 0], [x16]
  addsvl x16, x16, 1
  add w15, w15, 1
  cmp w15, w14
  b.ne 1b
2:
.endm

.macro commit_lazy_save
  mrs x16, TPIDR2_EL0
  cbz x16, 3f
  transfer_slices str
3:
.endm

/// Branches unless ZA holds data that no lazy save covers. Changes x16.
.macro unless_za_active label
  UNLESS_SME \label
  mrs x16, SVCR
  tbz x16, 1, \label
  mrs x16, TPIDR2_EL0
  cbnz x16, \label
.endm

ABORT:
  smstop
  b SYMBOL(abort)

/// x0: bits 63 and 62 if there is SME, bit 1 if ZA is on, bit 0 if streaming.
/// x1: TPIDR2_EL0.
routine SYMBOL(__arm_sme_state)
  mov x0, 0
  mov x1, 0
  UNLESS_SME 9f
  mrs x0, SVCR
  orr x0, x0, 3 << 62
  mrs x1, TPIDR2_EL0
9:
  ret
end SYMBOL(__arm_sme_state)

/// x0: the 64-bit granules in a vector now, or 0 if there are no such vectors.
routine SYMBOL(__arm_get_current_vg)
  mov x0, 0
  UNLESS_SME 1f
  mrs x16, SVCR
  tbnz x16, 0, 2f
1:
  UNLESS_SVE 9f
2:
  cntd x0
9:
  ret
end SYMBOL(__arm_get_current_vg)

routine SYMBOL(__arm_tpidr2_save)
  UNLESS_SME 9f
  commit_lazy_save
9:
  ret
end SYMBOL(__arm_tpidr2_save)

routine SYMBOL(__arm_za_disable)
  UNLESS_SME 9f
  commit_lazy_save
  msr TPIDR2_EL0, xzr
  smstop za
9:
  ret
end SYMBOL(__arm_za_disable)

/// Loads ZA as the block at x0 describes.
routine SYMBOL(__arm_tpidr2_restore)
  mrs x16, TPIDR2_EL0
  cbnz x16, ABORT
  mov x16, x0
  transfer_slices ldr
  ret
end SYMBOL(__arm_tpidr2_restore)

// An __arm_agnostic function keeps whatever state there is in a buffer, which
// starts with a word that says whether the rest is in use.
#define STATE_BLOCK 16
#define STATE_ZT0 32
#define STATE_ZA 96

/// x0: the size of that buffer.
routine SYMBOL(__arm_sme_state_size)
  mov x0, STATE_BLOCK
  unless_za_active 9f
  rdsvl x0, 1
  mul x0, x0, x0
  add x0, x0, STATE_ZA
9:
  ret
end SYMBOL(__arm_sme_state_size)

/// Saves ZT0 in the buffer at x0, and sets up a lazy save of ZA there.
routine SYMBOL(__arm_sme_save)
  str xzr, [x0]
  unless_za_active 9f
  str x0, [x0]
  add x16, x0, STATE_ZA
  rdsvl x17, 1
  stp x16, x17, [x0, STATE_BLOCK]
  add x16, x0, STATE_BLOCK
  msr TPIDR2_EL0, x16
  UNLESS_SME2 9f
  add x16, x0, STATE_ZT0
  str zt0, [x16]
9:
  ret
end SYMBOL(__arm_sme_save)

routine SYMBOL(__arm_sme_restore)
  ldr x16, [x0]
  cbz x16, 9f
  smstart za
  mrs x16, TPIDR2_EL0
  msr TPIDR2_EL0, xzr
  // If the save is still pending, nobody has touched ZA.
  cbnz x16, 8f
  stp x14, x15, [sp, -16]!
  .cfi_adjust_cfa_offset 16
  add x16, x0, STATE_BLOCK
  transfer_slices ldr
  ldp x14, x15, [sp], 16
  .cfi_adjust_cfa_offset -16
8:
  UNLESS_SME2 9f
  add x16, x0, STATE_ZT0
  ldr zt0, [x16]
9:
  ret
end SYMBOL(__arm_sme_restore)

#ifdef __ELF__
  .section .note.GNU-stack, "", %progbits

// Lets a program keep BTI, PAC and GCS: the routines have landing pads, and
// neither store nor change a return address.
  .section .note.gnu.property, "a"
  .p2align 3
  .word 4, 16, 5
  .asciz "GNU"
  .word 0xc0000000, 4, 7, 0
#endif
