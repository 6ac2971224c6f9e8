// Typical kernels give the results of their unoptimized twins on every target,
// and are packed where the target has masks.
//
// DEFINE: %{alone} = -fplugin-arg-lanewise-supervectorize-statements-only
// RUN: %run-everywhere %s --levels=2 -ffp-contract=off -I %S/Inputs %always \
// RUN:   %{alone}
// RUN: %run-everywhere %s --levels=3 --targets=x86 -ffp-contract=off \
// RUN:   -I %S/Inputs
// RUN: %cc %{avx512} -O2 %{alone} -I %S/Inputs -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s
// RUN: %cc %{avx2} -O3 -I %S/Inputs -S %s -o - \
// RUN:   | FileCheck %s --check-prefix=AVX2
// RUN: %cc %{sve} -O3 -I %S/Inputs -S %s -o - | FileCheck %s --check-prefix=SVE

#include "twins.h"

// clang-format off

#define FOUR(Do) Do(0) Do(1) Do(2) Do(3)
#define EIGHT(Do) FOUR(Do) Do(4) Do(5) Do(6) Do(7)

// LLVM unrolls this before its loop vectorizer sees it.
// CHECK-LABEL: @guardedLoad(
// CHECK-NOT: br
// CHECK: @llvm.masked.load.v8i32
// CHECK-NOT: br
// CHECK: store <8 x i32>
// AVX2-LABEL: guardedLoad:
// AVX2-NOT: ret
// AVX2: vpmaskmovd
// SVE-LABEL: guardedLoad:
// SVE-NOT: ret
// SVE: ld1w
TWINS(guardedLoad, int, restrict,
      for (int I = 0; I < 8; ++I) O[I] = A[I] ? B[I] : 0;
      return 0;)

// CHECK-LABEL: @upToTheEdge(
// CHECK: @llvm.masked.load.v8f32
// CHECK: @llvm.masked.store.v8f32
#define EDGE(J) if (A[J] > 0 && J < M) O[J] = G[J] * 2;
TWINS(upToTheEdge, float, restrict, EIGHT(EDGE) return 0;)

// CHECK-LABEL: @mayOverlap(
// CHECK: ptrtoint
// CHECK: @llvm.masked.store.v4f32
#define SCALE(J) if (A[J] > 0) O[J] = A[J] * (J + 2);
TWINS(mayOverlap, float, , FOUR(SCALE) return 0;)

// CHECK-LABEL: @twoOutputs(
// CHECK-NOT: br
// CHECK-COUNT-2: @llvm.masked.store.v4f64
#define BOTH(J) if (A[J] < B[J]) { O[J] = A[J]; P[J] = B[J] - A[J]; }
TWINS(twoOutputs, double, restrict, FOUR(BOTH) return 0;)

// The alpha channel has no test.
// CHECK-LABEL: @pixel(
// CHECK-NOT: br
// CHECK: store <4 x float>
#define BLEND(J) O[J] = A[J] > 1 ? A[J] * B[J] + 1 : A[J] * 2;
TWINS(pixel, float, restrict,
      BLEND(0) BLEND(1) BLEND(2) O[3] = A[3] * 2; return 0;)

// CHECK-LABEL: @bytes(
// CHECK: @llvm.masked.store.v8i8
#define KEY(J) if (A[J] != 0) O[J] = (A[J] + B[J]) >> 1;
TWINS(bytes, uint8_t, , EIGHT(KEY) return 0;)

// A zero divisor stays in an idle lane.
#define DIVIDE(J) if (B[J] != 0) O[J] = A[J] / B[J];
TWINS(divide, int, , FOUR(DIVIDE) return 0;)

// CHECK-LABEL: @guardedSum(
// CHECK-NOT: br
// CHECK: @llvm.vector.reduce.add.v8i32
#define ADD(J) if (A[J] > 0) Sum += A[J] * B[J];
TWINS(guardedSum, int, , int Sum = M; EIGHT(ADD) return Sum;)

// With nothing added, the sign of the zero stays.
#define ADD_RARELY(J) if (A[J] > 4) Sum += B[J];
TWINS(orderedSum, float, , float Sum = -0.0F; FOUR(ADD_RARELY) return Sum;)

// CHECK-LABEL: @searches(
// CHECK: icmp {{eq|ne}} <4 x i32>
#define FIND(J) { int I = 0; while (I < M && G[I] != A[J]) ++I; O[J] = I; }
TWINS(searches, int, restrict, FOUR(FIND) return 0;)

// CHECK-LABEL: @raggedSearches(
// CHECK: @llvm.masked.load.v4i32
#define SKIP(J) { int I = 0; while (I < N[J] && A[4 * I + J] > -3) ++I; O[J] = I; }
TWINS(raggedSearches, int, restrict, FOUR(SKIP) return 0;)

// CHECK-LABEL: @raggedSums(
// CHECK: @llvm.masked.load.v4f32
// CHECK: fadd <4 x float>
#define SUM(J) { float S = 0; for (int I = 0; I < N[J]; ++I) S += A[4 * I + J]; O[J] = S; }
TWINS(raggedSums, float, , FOUR(SUM) return 0;)

// CHECK-LABEL: @channels(
// CHECK: fmul <4 x float>
// CHECK: store <4 x float>
#define CHANNEL(J) for (int I = 0; I < M / 4; ++I) O[4 * I + J] = A[4 * I + J] * (J + 3);
TWINS(channels, float, , FOUR(CHANNEL) return 0;)

// Each statement reads what the one before wrote.
// CHECK-LABEL: @carried(
// CHECK-NOT: x i32>
// CHECK: ret i32
#define CARRY(J) if (A[J] > 0) O[J + 1] = O[J] + 1;
TWINS(carried, int, restrict, FOUR(CARRY) return 0;)

int main(void) {
  check_guardedLoad();
  check_upToTheEdge();
  check_mayOverlap();
  check_twoOutputs();
  check_pixel();
  check_bytes();
  check_divide();
  check_guardedSum();
  check_orderedSum();
  check_searches();
  check_raggedSearches();
  check_raggedSums();
  check_channels();
  check_carried();
}
