/// \file
/// Measures the entries of the table of costs on an x86-64 machine with AVX2.
/// Each line of its output has an entry's name and its cycles. The clock is a
/// chain of integer operations that take one cycle each.

#include "timing.h"

#include <stdio.h>
#include <stdlib.h>

enum { Rounds = 256, Copies = 8, Lanes = 8, LineBytes = 64 };

static _Alignas(4096) float Memory[1 << 16];

/// Runs \p Code Copies times in each of the Rounds. In it, `\n` is a different
/// one of the registers 8 to 15 for each copy. ymm0 holds ones, ymm1 a full
/// mask and ymm2 zeros. rax and the memory at %0 hold that address.
#define ENTRY(Name, Code)                                                      \
  static void Name(void *Unused) {                                             \
    __asm__ volatile(                                                          \
        "vzeroall; vbroadcastss 64(%0), %%ymm0; mov %0, %%rax; mov $1, %%esi;" \
        "vpcmpeqd %%ymm1, %%ymm1, %%ymm1; mov %1, %%ecx; .p2align 6;"          \
        "1: .irp n,8,9,10,11,12,13,14,15\n" Code "\n.endr;"                    \
        "dec %%ecx; jnz 1b; vzeroupper"                                        \
        :                                                                      \
        : "b"(Memory), "i"(Rounds)                                             \
        : "rax", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "r12", "r13",  \
          "r14", "r15", "memory");                                             \
  }

ENTRY(Clock, "xor %%rsi, %%rax")
ENTRY(Instruction, "nop; nop; nop; nop")
ENTRY(Integer, "xor %%rsi, %%r\\n; xor %%rax, %%r\\n")
ENTRY(Branch, "test %%esi, %%esi; jz 1b")
ENTRY(Vector, "vpaddd %%ymm0, %%ymm1, %%ymm\\n")
ENTRY(Multiply, "vmulps %%ymm0, %%ymm0, %%ymm\\n")
ENTRY(Shuffle, "vpshufb %%ymm2, %%ymm0, %%ymm\\n; vpermq $1, %%ymm0, %%ymm\\n")
ENTRY(Load, "vmovaps \\n*32(%0), %%ymm\\n")
ENTRY(Store, "vmovaps %%ymm0, \\n*64(%0)")
ENTRY(MaskedStore, "vmaskmovps %%ymm0, %%ymm1, \\n*32(%0)")
ENTRY(Gather, "vmovaps %%ymm1, %%ymm3; vpxor %%xmm\\n, %%xmm\\n, %%xmm\\n;"
              "vgatherdps %%ymm3, (%0,%%ymm2,4), %%ymm\\n")
ENTRY(Divide, "vdivss %%xmm0, %%xmm0, %%xmm\\n")
ENTRY(DivideVector, "vdivps %%ymm0, %%ymm0, %%ymm\\n")
ENTRY(DivideIntegers, "mov $1234567, %%eax; xor %%edx, %%edx; div %%ecx")
ENTRY(AddLatency, "vaddps %%ymm2, %%ymm0, %%ymm0")
ENTRY(MultiplyLatency, "vfmadd231ps %%ymm2, %%ymm2, %%ymm0")
ENTRY(LoadLatency, "mov (%%rax), %%rax")
ENTRY(StalledLoad, "vmovaps %%xmm0, 128(%0); vmovups 124(%0), %%xmm0")
#ifdef __AVX512VL__
ENTRY(Wide, "vpaddd %%zmm0, %%zmm1, %%zmm\\n")
ENTRY(Scatter, "kxnorw %%k0, %%k0, %%k1;"
               "vscatterdps %%ymm0, 128(%0,%%ymm2,4) %{%%k1%}")
#endif

/// Goes through more memory than the first level of cache holds.
static void CacheLine(void *Unused) {
  for (int I = 0; I < Rounds * Copies; ++I)
    (void)((volatile char *)Memory)[I * 2 * LineBytes];
}

/// No predictor learns so many random outcomes, and so it misses half.
static void Misprediction(void *Unused) {
  static unsigned long Bits = 1;
  for (int I = 0; I < Rounds * Copies / 32; ++I) {
    unsigned long Next = Bits = Bits * 6364136223846793005 + 1;
    __asm__ volatile(".rept 32; add %0, %0; jc 1f; nop; 1:\n.endr"
                     : "+r"(Next));
  }
}

int main(void) {
  for (size_t I = 0; I < sizeof Memory / sizeof(float); ++I)
    Memory[I] = 1;
  *(void **)Memory = Memory;
#define SHOW(Name, Each)                                                       \
  printf(#Name " %g\n", 1 / compare(Name, Clock, NULL).Speedup / (Each))
  SHOW(Instruction, 4);
  SHOW(Integer, 2);
  SHOW(Branch, 1);
  SHOW(Misprediction, 0.5);
  SHOW(Vector, 1);
  SHOW(Multiply, 1);
  SHOW(Shuffle, 2);
  SHOW(Load, 1);
  SHOW(Store, 1);
  SHOW(MaskedStore, Lanes);
  SHOW(Gather, Lanes);
  SHOW(Divide, 1);
  SHOW(DivideVector, 1);
  SHOW(DivideIntegers, 1);
  SHOW(AddLatency, 1);
  SHOW(MultiplyLatency, 1);
  SHOW(LoadLatency, 1);
  SHOW(StalledLoad, 1);
  SHOW(CacheLine, 1);
#ifdef __AVX512VL__
  printf("Wide %g\n", compare(Vector, Wide, NULL).Speedup);
  SHOW(Scatter, Lanes);
#endif
}
