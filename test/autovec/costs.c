// What is taken and what is left, by the family of CPU that the flags name.
// Each kernel that is left was slower than Clang's on some of them.

// DEFINE: %{remarks} = %cc -O3 -c %s -o %t.o -fno-caret-diagnostics \
// DEFINE:   -Rpass=supervectorize -Rpass-missed=supervectorize \
// DEFINE:   -Rpass-analysis=supervectorize
// RUN: %{remarks} -march=znver3 2>&1 | FileCheck %s --check-prefixes=CHECK,SLOW
// RUN: %{remarks} %{avx2} 2>&1 | FileCheck %s --check-prefixes=CHECK,SLOW
// RUN: %{remarks} -march=haswell 2>&1 | FileCheck %s --check-prefixes=CHECK,QUICK
// RUN: %{remarks} -march=znver3 -mtune=haswell 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,QUICK
// RUN: %{remarks} %{avx2} -ffast-math 2>&1 | FileCheck %s --check-prefix=FAST
// RUN: %cc -O3 -march=znver3 -S %s -o - | FileCheck %s --check-prefix=ZEN

#include <math.h>
#include <stdint.h>

// A masked store is twelve cycles on AMD's cores, and one on Intel's.
// ZEN-LABEL: everyOther:
// ZEN-NOT:   maskmov
// ZEN:       retq
void everyOther(float *restrict A, const float *restrict B) {
  // SLOW: :[[@LINE+2]]:{{.*}} LLVM's vectorizer took this loop
  // QUICK: :[[@LINE+1]]:{{.*}} vectorized loop
  for (int I = 1; I < 32000; I += 2)
    A[I] = A[I - 1] + B[I];
}

// So it is made only if some lanes are active and some are not.
// ZEN-LABEL: guarded:
// ZEN:       {{vtestps|vmovmskps|vptest}}
// ZEN-DAG:   vmovups %ymm{{[0-9]+}}, {{.*}}(%r
// ZEN-DAG:   vmaskmovps %ymm{{[0-9]+}}, %ymm{{[0-9]+}}, {{.*}}(%r
void guarded(float *restrict A, const float *restrict B, int N) {
  for (int I = 0; I < N; ++I)
    if (B[I] > 0)
      A[I] = B[I] * B[I];
}

void plain(float *restrict A, const float *restrict B, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} LLVM's own vectorizer does as well
  for (int I = 0; I < N; ++I)
    A[I] += 2 * B[I];
}

void backwards(float *restrict A, const float *restrict B) {
  // CHECK: :[[@LINE+1]]:{{.*}} LLVM's own vectorizer does as well
  for (int I = 31999; I >= 0; --I)
    A[I] = B[I] + 1;
}

// LLVM takes this too, but in lanes of 32 bits and a field at a time.
void blend(const uint8_t *Top, const uint8_t *Under, int N, uint8_t *Out) {
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
  for (int I = 0; I < N; ++I) {
    int Alpha = Top[4 * I + 3];
    for (int At = 4 * I; At < 4 * I + 4; ++At)
      Out[At] = (Top[At] * Alpha + Under[At] * (255 - Alpha) + 127) / 255;
  }
}

float largest(const float *X, int N) {
  float Top = -1e30F;
  // CHECK: :[[@LINE+2]]:{{.*}} vectorized loop
  // FAST: :[[@LINE+1]]:{{.*}} LLVM's own vectorizer does as well
  for (int I = 0; I < N; ++I)
    if (X[I] > Top)
      Top = X[I];
  return Top;
}

// Once LLVM has unrolled this, only the last copy of its body is left.
uint8_t lastCounter(uint64_t Last, uint64_t Other) {
  uint8_t Kept = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} loop not vectorized: {{.*}} would not pay
  for (uint64_t I = 0; I <= Last; ++I, ++Other)
    if (Other != 0)
      Kept = I;
  return Kept;
}

void insert(int *Sorted, int N, int New) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop not vectorized
  for (; N > 0 && Sorted[N - 1] > New; --N)
    Sorted[N] = Sorted[N - 1];
  Sorted[N] = New;
}

// A block in which no lane needs the divisions goes round them.
// ZEN-LABEL: seldomCostly:
// ZEN:       vcmp{{[a-z_]+}}pd
// ZEN-NOT:   vdivpd
// ZEN:       j{{[a-z]+}} .LBB
// ZEN:       vdivpd
void seldomCostly(const double *restrict Rate, const double *restrict A,
                  double *restrict Out, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
  for (int I = 0; I < N; ++I)
    Out[I] = Rate[I] > 0 ? 0 : sqrt(1 / (1 + A[I])) / A[I];
}

// These loops leave to the block from which they are entered.
void pause(void);
void waitForZeros(const char *Flags) {
Again:
  pause();
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
  for (int I = 0; I < 1000; ++I)
    if (Flags[I])
      goto Again;
}

void sumForever(const int *restrict In, int *restrict Out) {
  int Sum;
Again:
  pause();
  Sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} loop
  for (int I = 0; I < 1000; ++I)
    Out[I] = Sum += In[I];
  goto Again;
}

// The iterations that do not fill a block still run in LLVM's narrower vectors.
void grey(const uint8_t *RGB, uint8_t *Out, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
  for (int I = 0; I < N; ++I)
    Out[I] =
        (77 * RGB[3 * I] + 150 * RGB[3 * I + 1] + 29 * RGB[3 * I + 2]) >> 8;
}
