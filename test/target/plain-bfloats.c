// LLVM's back ends cannot select much of what its vectorizer makes of `__bf16`.
// RUN: %run-everywhere %s --targets=sve256,sve512 --levels=2 -fno-supervectorize
// RUN: %run-everywhere %s --targets=sve256,sve512 --levels=2 -mcpu=neoverse-v1
// RUN: %cc --target=riscv64-linux-gnu -march=rv64gcv_zvfbfmin -O2 -ffast-math \
// RUN:   -S %s -o - | FileCheck %s --check-prefix=RISCV
// RUN: %cc --target=x86_64-linux-gnu -march=diamondrapids -O2 -ffast-math \
// RUN:   -fno-supervectorize -S %s -o - | FileCheck %s --check-prefix=AVX10
// RUN: %cc %{neon} -mcpu=neoverse-v1 -msve-vector-bits=256 -O2 -S %s -o - \
// RUN:   | FileCheck %s --check-prefix=SVE

#include "check.h"

#ifdef __ARM_FEATURE_BF16
#include <arm_neon.h>

// An intrinsic keeps its instruction.
// SVE-LABEL: {{^}}roundFour:
// SVE:       bfcvtn
bfloat16x4_t roundFour(float32x4_t Floats) { return vcvt_bf16_f32(Floats); }
#endif

// RISCV-LABEL: {{^}}largest:
// RISCV:       vfredmax
void largest(const __bf16 *In, __bf16 *restrict Out, int Count) {
  for (int I = 0; I < Count; ++I)
    *Out = In[I] > *Out ? In[I] : *Out;
}

#define VECTORIZE _Pragma("clang loop vectorize_width(16)")

#define DEFINE(Name, Type, Statement)                                          \
  KERNEL void Name(const Type *In, __bf16 *restrict Out, int Count) {          \
    VECTORIZE for (int I = 0; I < Count; ++I) Statement;                       \
  }                                                                            \
  __attribute__((optnone)) static void Name##Check(void) {                     \
    enum { Count = 101 };                                                      \
    Type In[Count];                                                            \
    __bf16 Out[Count], Found[Count];                                           \
    for (int I = 0; I < Count; ++I) {                                          \
      In[I] = (Type)(randomInt(-100000, 100000) / 1000.0);                     \
      Out[I] = Found[I] = (__bf16)(float)randomInt(-100, 100);                 \
    }                                                                          \
    Name(In, Found, Count);                                                    \
    for (int I = 0; I < Count; ++I) {                                          \
      Statement;                                                               \
      CHECK((float)Found[I] == (float)Out[I]);                                 \
    }                                                                          \
  }

// AVX10-LABEL: {{^}}fromBytes:
// AVX10:       vcvtdq2ps
DEFINE(fromBytes, int8_t, Out[I] = In[I])
DEFINE(fromWords, int, Out[I] = In[I] * 1001)
DEFINE(fromFloats, float, Out[I] = In[I])
DEFINE(fromDoubles, double, Out[I] = In[I])
DEFINE(product, __bf16, Out[I] *= In[I])
DEFINE(smaller, __bf16, Out[I] = In[I] < Out[I] ? In[I] : Out[I])
DEFINE(positives, __bf16, if (In[I] > 0) Out[I] = In[I])

int main(void) {
  fromBytesCheck();
  fromWordsCheck();
  fromFloatsCheck();
  fromDoublesCheck();
  productCheck();
  smallerCheck();
  positivesCheck();
}
