/// \file
/// Inputs for the kernels of examples/kernels.h, and their scalar reference.
/// The values are small integers, so sums are exact in any order.

#ifndef LANEWISE_TEST_PRODUCT_H
#define LANEWISE_TEST_PRODUCT_H

#include "check.h"
#include "kernels.h"

#include <math.h>
#include <string.h>

/// Every array ends at a guard page.
typedef struct {
  size_t M, N, K;
  float *Left, *Right;
  /// The first row of Left, not packed.
  float *X;
  /// Rows are Stride apart. Nothing may be written between them.
  float *Out, *Want;
  size_t Stride, OutSize;
  /// Close enough to zero that some results are clamped.
  float Min, Max;
} Product;

static inline float *leftAt(const Product *P, size_t Row, size_t I) {
  return &P->Left[Row / 32 * 32 * P->K + 32 * I + Row % 32];
}

static inline float *biasAt(const Product *P, size_t Column) {
  return &P->Right[Column / 32 * 32 * (P->K + 1) + Column % 32];
}

static inline float *rightAt(const Product *P, size_t I, size_t Column) {
  return biasAt(P, Column) + 32 * (I + 1);
}

/// The kernels' job as plain loops.
__attribute__((noinline)) static void multiplyPlainly(const Product *P,
                                                      float *Out) {
  for (size_t Row = 0; Row < P->M; ++Row)
    for (size_t Column = 0; Column < P->N; ++Column) {
      float Sum = *biasAt(P, Column);
      for (size_t I = 0; I < P->K; ++I)
        Sum += *leftAt(P, Row, I) * *rightAt(P, I, Column);
      Out[Row * P->Stride + Column] = fminf(fmaxf(Sum, P->Min), P->Max);
    }
}

static inline void clearOut(const Product *P) {
  for (size_t I = 0; I < P->OutSize; ++I)
    P->Out[I] = NAN;
}

static inline Product makeProduct(size_t M, size_t N, size_t K) {
  Product P = {.M = M, .N = N, .K = K, .Stride = N + 3};
  P.Left = GUARDED(float, wholePanels(M) * K);
  P.Right = GUARDED(float, wholePanels(N) * (K + 1));
  P.X = GUARDED(float, K);
  P.OutSize = M ? (M - 1) * P.Stride + N : 0;
  P.Out = GUARDED(float, P.OutSize);
  P.Want = GUARDED(float, P.OutSize);
  P.Max = 10 * sqrtf(K + 1);
  P.Min = -P.Max - 1;

  for (size_t I = 0; I < K; ++I)
    for (size_t Row = M; Row-- > 0;)
      P.X[I] = *leftAt(&P, Row, I) = randomInt(-4, 4);
  // In the order of memory, since the benchmarks fill gigabytes.
  for (size_t First = 0; First < N; First += 32)
    for (size_t I = 0; I <= K; ++I)
      for (size_t Column = First; Column < N && Column < First + 32; ++Column)
        biasAt(&P, Column)[32 * I] = randomInt(-4, 4);

  clearOut(&P);
  memcpy(P.Want, P.Out, P.OutSize * sizeof(float));
  multiplyPlainly(&P, P.Want);
  return P;
}

/// Checks the result, and erases it for the next kernel.
static inline void checkProduct(const Product *P) {
  CHECK_ARRAY_EQ(P->Out, P->Want, P->OutSize);
  clearOut(P);
}

/// Calls of the examples.
#define GEMV(P) gemv((P).N, (P).K, (P).X, (P).Right, (P).Out, (P).Min, (P).Max)
#define GEMM(P)                                                                \
  gemm((P).M, (P).N, (P).K, (P).Left, (P).Right, (P).Out, (P).Stride, (P).Min, \
       (P).Max)

#endif
