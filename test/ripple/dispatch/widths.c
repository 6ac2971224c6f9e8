// Each version uses its own registers, whoever vectorizes it.
// RUN: %cc %{sse2} -O2 -S %s -o - -Rpass=supervectorize 2>%t | FileCheck %s --check-prefix=X86
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: %cc %{neon} -O2 -S %s -o - | FileCheck %s --check-prefix=ARM

#include <ripple.h>

#ifdef __x86_64__
#define CLONES __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define CLONES __attribute__((target_clones("sve", "default")))
#endif

// X86-LABEL: automatic.avx512f.0:
// X86: vmulps {{.*}}zmm
// X86-LABEL: automatic.avx2.1:
// X86-NOT: zmm
// X86: vmulps {{.*}}ymm
// X86-LABEL: automatic.default.2:
// X86-NOT: ymm
// X86: {{[^v]}}mulps
// ARM-LABEL: automatic._Msve:
// ARM: fmul {{[vz][0-9]+\.4?s}}
// ARM-LABEL: automatic.default:
// ARM-NOT: ptrue
// ARM: fmul v{{[0-9]+}}.4s
// REMARK-COUNT-3: widths.c:[[@LINE+2]]:{{.*}}remark
CLONES void automatic(const float *restrict In, float *restrict Out, int N) {
  for (int I = 0; I < N; ++I) {
    float X = In[I];
    for (int Step = 0; Step < N; ++Step)
      X = 1 / (X * X) * X;
    Out[I] = X;
  }
}

__attribute__((noinline)) static void square(float *A, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, ripple_native_lanes(float));
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I)
    A[I] *= A[I];
}

// X86-LABEL: square.avx2.1:
// X86-NOT: zmm
// X86: vmulps {{.*}}ymm
// X86-LABEL: square.avx512f.0:
// X86: vmulps {{.*}}zmm
// ARM-LABEL: square._Msve:
// ARM: ld1w
CLONES void throughHelper(float *A, int N) { square(A, N); }
