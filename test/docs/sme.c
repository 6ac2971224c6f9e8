// Runs the examples of docs/sme.md.
// RUN: %listings extract %t %root/docs/sme.md
// RUN: %run-everywhere %s --targets=sve,sve256,sme,sme2 --levels=2 -I %t

#include "check.h"

#include "listings.c.inc"

int main(void) {
  enum { N = 75 };
  float *X = GUARDED(float, N), *Y = GUARDED(float, N);
  for (int I = 0; I < N; ++I)
    X[I] = I % 3 - 1;
  add_positive(X, Y, N);
  for (int I = 0; I < N; ++I)
    CHECK_EQ(Y[I], I % 3 == 2);

#ifdef __ARM_FEATURE_SME
  CHECK_EQ(sum_of_squares(X, N), 50);
  static float A[2][32], C[32][32];
  for (int I = 0; I < 32; ++I) {
    A[0][I] = I;
    A[1][I] = 3;
  }
  product(2, A, A, C);
  for (int I = 0; I < 32 * 32; ++I)
    CHECK_EQ(C[I / 32][I % 32], I / 32 * (I % 32) + 9);

  static const uint8_t Packed[1][64][2] = {{{0x98, 0xba}}};
  int Sums[64];
  columns(1, Packed, (const int8_t[][4]){{1, 2, 3, 4}}, Sums);
  CHECK_INTS(Sums, 20, -80);
#endif
}
