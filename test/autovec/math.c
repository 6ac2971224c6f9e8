// Math functions become vector code only if the flags allow another result, and
// nobody can see `errno`.
// DEFINE: %{ir} = %{avx2} -O2 -w -S -emit-llvm -DNO_MAIN %s -o - | FileCheck %s
// RUN: %cc -ffast-math %{ir} --check-prefixes=CHECK,INLINE,EXACT
// RUN: %cc -fapprox-func -fno-math-errno %{ir} --check-prefixes=CHECK,INLINE,EXACT
// RUN: %cc -fveclib=libmvec -fno-math-errno %{ir} --check-prefixes=CHECK,LIBRARY,EXACT
// RUN: %cc -fno-math-errno %{ir} --check-prefixes=CHECK,KEPT,EXACT
// RUN: %cc -fapprox-func %{ir} --check-prefixes=CHECK,KEPT
// RUN: %cc %{ir} --check-prefixes=CHECK,KEPT

// RUN: %run-everywhere %s --targets=x86,neon,sve256 --levels=2 -ffast-math
// RUN: %run-everywhere %s --targets=x86 --levels=2 -fveclib=libmvec \
// RUN:   -fno-math-errno
// Without those flags the results are the library's, whatever the cost.
// RUN: %run-everywhere %s --targets=avx2,neon --levels=2 -fno-math-errno \
// RUN:   -DTOLERANCE=0 -ffp-contract=off %always

#include "check.h"
#include <math.h>

// CHECK-LABEL: @simple(
// INLINE: @llvm.fma.v8f32
// LIBRARY: call {{.*}}@_ZGVdN8v_expf
// KEPT-NOT: @llvm.fma
KERNEL void simple(const float *restrict In, float *restrict Out, int N) {
  for (int I = 0; I < N; ++I)
    Out[I] = expf(In[I]);
}

// CHECK-LABEL: @outer(
// INLINE: @llvm.fma.v4f64
// LIBRARY: call {{.*}}@_ZGVdN4v_sin
// KEPT-NOT: @llvm.fma
KERNEL void outer(const double *restrict In, double *restrict Out, int N) {
  for (int I = 0; I < N; ++I) {
    double X = In[I];
    for (int Step = 0; Step < 9 && X > 0.5; ++Step)
      X = sin(X);
    Out[I] = X;
  }
}

// CHECK-LABEL: @statements(
// INLINE: @llvm.fma.v4f32
// KEPT-NOT: @llvm.fma
KERNEL void statements(const float *restrict In, float *restrict Out) {
  Out[0] = In[0] > -2 ? erff(In[0]) : 0;
  Out[1] = In[1] > -2 ? erff(In[1]) : 0;
  Out[2] = In[2] > -2 ? erff(In[2]) : 0;
  Out[3] = In[3] > -2 ? erff(In[3]) : 0;
}

// CHECK-LABEL: @unlike(
// CHECK-NOT: @llvm.fma
KERNEL void unlike(const float *restrict In, float *restrict Out) {
  Out[0] = In[0] > -2 ? erff(In[0]) : 0;
  Out[1] = In[1] > -2 ? cbrtf(In[1]) : 0;
  Out[2] = In[2] > -2 ? expf(In[2]) : 0;
  Out[3] = In[3] > -2 ? tanhf(In[3]) : 0;
}

// An exact function gives the same result either way.
// CHECK-LABEL: @wrapped(
// EXACT: @llvm.floor.v8f32
KERNEL void wrapped(const float *restrict In, float *restrict Out, int N) {
  for (int I = 0; I < N; ++I)
    Out[I] = fmodf(In[I], 0.3F);
}

#ifndef NO_MAIN
#ifndef TOLERANCE
#define TOLERANCE 5e-7
#endif

#define LIBRARY(Name) (*(__typeof__(Name) *volatile[]){Name})

int main(void) {
  for (int N = 4; N < 80; N += 5) {
    float *In = GUARDED(float, N), *Out = GUARDED(float, N);
    double *Wide = GUARDED(double, N), *WideOut = GUARDED(double, N);
    for (int I = 0; I < N; ++I)
      Wide[I] = In[I] = (float)randomInt(-3000, 3000) / 1024;

    simple(In, Out, N);
    for (int I = 0; I < N; ++I)
      CHECK_NEAR(Out[I], LIBRARY(expf)(In[I]), TOLERANCE);
    outer(Wide, WideOut, N);
    for (int I = 0; I < N; ++I) {
      for (int Step = 0; Step < 9 && Wide[I] > 0.5; ++Step)
        Wide[I] = LIBRARY(sin)(Wide[I]);
      CHECK_NEAR(WideOut[I], Wide[I], TOLERANCE * 1e-8);
    }
    statements(In, Out);
    for (int I = 0; I < 4; ++I)
      CHECK_NEAR(Out[I], In[I] > -2 ? LIBRARY(erff)(In[I]) : 0, TOLERANCE);
    unlike(In, Out);
    CHECK_NEAR(Out[1], In[1] > -2 ? LIBRARY(cbrtf)(In[1]) : 0, TOLERANCE);
    CHECK_NEAR(Out[3], In[3] > -2 ? LIBRARY(tanhf)(In[3]) : 0, TOLERANCE);
    wrapped(In, Out, N);
    for (int I = 0; I < N; ++I)
      CHECK_EQ(Out[I], LIBRARY(fmodf)(In[I], 0.3F));
  }
}
#endif
