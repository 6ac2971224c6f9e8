/// \file
/// Loops under `omp simd`. Where that lets results differ in their last bits,
/// those are rounded off.

#include "kernels.h"

#include <float.h>
#include <math.h>

void simdOuter(int N, int M, const float *W, const float *X, float *Y) {
#pragma omp simd
  for (int J = 0; J < M; ++J) {
    float Sum = 0;
    for (int K = 0; K < N; ++K)
      Sum += X[K] * W[K * M + J];
    Y[J] = Sum;
  }
}

void simdExp(int N, const double *D, float *W) {
#pragma omp simd
  for (int I = 0; I < N; ++I)
    W[I] = exp(-D[I] * D[I]);
}

int simdRoot(int N, const float *P, const float *M, float At, float Cut) {
  float Force = 0;
#pragma omp simd reduction(+ : Force)
  for (int I = 0; I < N; ++I) {
    float D = P[I] - At, Q = D * D + M[I];
    if (Q < Cut)
      Force += D * M[I] / (Q * sqrtf(Q));
  }
  return Force;
}

float simdPeak(const float *X, int N) {
  float Top = -FLT_MAX;
#pragma omp simd reduction(max : Top)
  for (int I = 0; I < N; ++I)
    Top = Top > X[I] ? Top : X[I];
  return Top;
}

#pragma omp declare simd notinbranch
__attribute__((noinline)) static float shape(float X) {
  return X * (1 + X * (.5f + X * (.16f + X * .04f))) / (1 + X * X);
}

void simdVariant(int N, float *Y, const float *X) {
#pragma omp simd
  for (int I = 0; I < N; ++I)
    Y[I] = shape(X[I]);
}

void simdCollapse(int Rows, int Columns, const float *X, const float *Scale,
                  float *Y) {
#pragma omp simd collapse(2)
  for (int R = 0; R < Rows; ++R)
    for (int C = 0; C < Columns; ++C)
      Y[R * Columns + C] = X[R * Columns + C] * Scale[C] + R;
}
