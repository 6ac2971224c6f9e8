// Each access and mask takes the form that suits its addresses and its target.
// DEFINE: %{asm} = %cc -O2 -fno-unroll-loops -S %s -o -
// RUN: %{asm} %{avx512} | FileCheck %s --check-prefixes=CHECK,X86 --implicit-check-not=gather
// RUN: %{asm} %{sve512} | FileCheck %s --check-prefixes=CHECK,SVE,FIXED,GATHERS
// RUN: %{asm} %{sme} | FileCheck %s --check-prefixes=CHECK,SVE,FIXED --implicit-check-not='[x{{[0-9]+}}, z' --implicit-check-not='[z'
// RUN: %{asm} %{sve} | FileCheck %s --check-prefixes=CHECK,SVE,PIECES

#include <ripple.h>

#ifdef __ARM_FEATURE_SME
#define MODE __arm_streaming
#else
#define MODE
#endif
#define OVER(Lanes)                                                            \
  ripple_block_t BS = ripple_set_block_shape(0, Lanes);                        \
  ripple_parallel(BS, 0)
#define LANE(Lanes) ripple_id(ripple_set_block_shape(0, Lanes), 0)

// CHECK-LABEL: contiguous:
// X86:         vmulps {{.*}}{1to16}, %zmm
// X86:         vpcmpgtd {{.*}}%k1
// X86:         vmovups {{.*}}%zmm{{.*}} {%k1} {z}
// X86:         vmovups %zmm{{.*}} {%k1}
// FIXED:       ld1rw
// FIXED:       fmul z
// FIXED:       whilelo [[TAIL:p[0-9]+]].s
// FIXED:       ld1w {{.*}}, [[TAIL]]/z
// FIXED:       st1w {{.*}}, [[TAIL]],
// PIECES-COUNT-4: fmul v{{[0-9]+}}.4s
// PIECES:         whilelo
// PIECES-COUNT-4: ld1w
// PIECES-COUNT-4: st1w
void contiguous(const float *A, const float *By, float *Out, size_t N) MODE {
  OVER(16);
  for (size_t I = 0; I < N; ++I)
    Out[I] = A[I] * *By;
}

// CHECK-LABEL: intIndex:
// X86:         vmovups {{.*}}%zmm
// SVE-NOT:     index
// SVE:         whilelo
// SVE-NOT:     index
void intIndex(const float *A, float *Out, int N, int Row) MODE {
  OVER(16);
  for (int I = 0; I < N; ++I)
    Out[I] = A[Row * N + I + 1];
}

// CHECK-LABEL: unsignedIndex:
// X86:         vmovups {{.*}}%zmm
// SVE-NOT:     index
// SVE:         whilelo
// SVE-NOT:     index
void unsignedIndex(const float *A, float *Out, unsigned N) MODE {
  OVER(16);
  for (unsigned I = 0; I < N; ++I)
    Out[I] = A[I];
}

// The sum may wrap round, so a test chooses between a load and a gather.
// CHECK-LABEL: unsignedOffset:
// X86-DAG:     vmovups ({{.*}},4), %zmm
// X86-DAG:     vgatherdps
void unsignedOffset(const float *A, float *Out, unsigned First) MODE {
  unsigned V = LANE(16);
  Out[V] = A[First + V];
}

// CHECK-LABEL: strided:
// X86:         vperm{{[it]}}2ps
// X86:         vpermps
// FIXED-DAG:   tbl z
// FIXED-DAG:   rev z
// PIECES:      uzp
void strided(const float *A, float *Out) MODE {
  size_t V = LANE(16);
  Out[V] = A[2 * V] + A[15 - V];
}

// CHECK-LABEL: indirect:
// X86:         vgatherdps
// GATHERS:     ld1w {{.*}}[x0, z{{[0-9]+}}.s, sxtw #2]
void indirect(const float *A, const int *At, float *Out) MODE {
  Out[LANE(16)] = A[At[LANE(16)]];
}

// CHECK-LABEL: edge:
// X86-NOT:     vpcmp{{.*}}q
// X86-COUNT-2: vmovups %zmm{{.*}} {%k
// SVE-NOT:     index
// SVE:         whilelo
// SVE-NOT:     index
// SVE:         st1w
void edge(float *Out, size_t Panel, size_t N) MODE {
  size_t V = LANE(32);
  if (32 * Panel + V < N)
    Out[V] = 1;
}

// CHECK-LABEL: conditional:
// X86:         vpcmp{{.*}}d {{.*}}%k1
// X86:         vmovdqu32 %zmm{{.*}} {%k1}
// FIXED:       cmpgt [[POSITIVE:p[0-9]+]].s
// FIXED:       st1w {{.*}}, [[POSITIVE]],
// PIECES-COUNT-4: st1w
void conditional(const int *A, int *Out) MODE {
  if (A[LANE(16)] > 0)
    Out[LANE(16)] = 7;
}

// CHECK-LABEL: clamp:
// X86:         vmaxps {{.*}}%zmm
// X86:         vminps {{.*}}%zmm
// SVE:         fmaxnm {{[vz]}}
// SVE:         fminnm {{[vz]}}
void clamp(float *A, float Low, float High) MODE {
  size_t V = LANE(16);
  A[V] = __builtin_fminf(__builtin_fmaxf(A[V], Low), High);
}

// The copies are interleaved, so an element of all of them is one register.
// CHECK-LABEL: privateArray:
// X86-NOT:     scatter
// X86:         vaddps {{.*}}%zmm
// X86-NEXT:    vmovaps %zmm
// X86-NOT:     scatter
// FIXED:       fadd z
// FIXED:       {{str|st1w}} {{.*}}z
void privateArray(const float *A, float *Out, int K, int N) MODE {
  OVER(16);
  for (int I = 0; I < 16; ++I) {
    float Own[64];
    for (float *P = Own; P != Own + N; ++P)
      *P = A[I] + (P - Own);
    Out[I] = Own[K];
  }
}
