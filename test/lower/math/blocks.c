// Math functions in blocks of any shape, and under any mask.
// RUN: %run-everywhere %s --targets=sse2,avx512,sme --levels=0
// RUN: %run-everywhere %s --targets=avx2,avx512,neon,sve256 --levels=2

#define _GNU_SOURCE
#include "check.h"
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <ripple.h>

enum { Count = 601 };
static float Xs[Count];

#define MIXTURE(X) (expf(X) + logf(X) * cosf((X) * 1e6F) + powf(X, 2))

// Blocks of less than a register, of registers with padding, and of so many that
// they take a loop.
#define DEFINE(Name, ...)                                                      \
  KERNEL static void Name(const float *In, float *Out, int N) {                \
    ripple_block_t B = ripple_set_block_shape(0, __VA_ARGS__);                 \
    ripple_parallel(B, 0, 1);                                                  \
    for (int I = 0; I < N; ++I)                                                \
      Out[I] = MIXTURE(In[I]);                                                 \
  }
DEFINE(two, 2, 1)
DEFINE(seven, 7, 1)
DEFINE(grid, 5, 3)

KERNEL static void large(const float *In, float *Out, int N) {
  size_t V = ripple_id(ripple_set_block_shape(0, Count), 0);
  Out[V] = MIXTURE(In[V]);
}

// Bytes make a block's registers wider than the machine's.
KERNEL static void gamma8(const uint8_t *In, uint8_t *Out, float Power, int N) {
  ripple_block_t B = ripple_set_block_shape(0, 64);
  ripple_parallel(B, 0);
  for (int I = 0; I < N; ++I)
    Out[I] = (uint8_t)roundf(255 * powf(In[I] / 255.0F, Power));
}

KERNEL static void crossed(const double *X, const double *Y, double Out[3][4]) {
  ripple_block_t B = ripple_set_block_shape(0, 4, 3);
  size_t Column = ripple_id(B, 0), Row = ripple_id(B, 1);
  if (Row != 1)
    Out[Row][Column] = atan2(sin(Y[Row]), X[Column]);
}

KERNEL static void both(const float *In, float *Sines, float *Cosines) {
  size_t V = ripple_id(ripple_set_block_shape(0, 16), 0);
  float Cosine = 7;
  if (V % 3)
    sincosf(In[V], &Sines[V], &Cosine);
  Cosines[V] = Cosine;
}

KERNEL static void simplePowers(const float *In, float Out[4][8]) {
  size_t V = ripple_id(ripple_set_block_shape(0, 8), 0);
  Out[0][V] = powf(In[V], 1);
  Out[1][V] = powf(In[V], 2);
  Out[2][V] = powf(In[V], -1);
  Out[3][V] = powf(In[V], 0.5F);
}

KERNEL static void guarded(float *P) {
  size_t V = ripple_id(ripple_set_block_shape(0, 7), 0);
  if (V % 2)
    P[V] = logf(P[V]) + sinf(P[V]) + expf(P[V]) + atanhf(P[V] / 8);
}

KERNEL static void unguarded(float *P) {
  size_t V = ripple_id(ripple_set_block_shape(0, 7), 0);
  P[V] = logf(P[V]) + expf(P[V]);
}

KERNEL static void toIntegers(double *P) {
  size_t V = ripple_id(ripple_set_block_shape(0, 4), 0);
  P[V] = rint(P[V]);
}

static void checkShapes(void) {
  void (*const Kernels[])(const float *, float *, int) = {two, seven, grid,
                                                          large};
  for (int K = 0; K < 4; ++K) {
    float *Out = GUARDED(float, Count);
    Kernels[K](Xs, Out, Count);
    for (int I = 0; I < Count; ++I)
      CHECK_NEAR(Out[I], MIXTURE(Xs[I]), 1e-6);
  }

  uint8_t Bytes[256], *Out = GUARDED(uint8_t, 250);
  for (int I = 0; I < 256; ++I)
    Bytes[I] = (uint8_t)I;
  gamma8(Bytes, Out, 2.2F, 250);
  for (int I = 0; I < 250; ++I)
    CHECK_EQ(Out[I], round(255 * pow(I / 255.0, 2.2)));

  double X[] = {-2, -0.0, 1, 3}, Y[] = {1e22, 0, -4}, Angles[3][4] = {0};
  crossed(X, Y, Angles);
  for (int I = 0; I < 12; ++I)
    CHECK_NEAR(Angles[I / 4][I % 4],
               I / 4 == 1 ? 0 : atan2(sin(Y[I / 4]), X[I % 4]), 1e-15);
}

static void checkForms(void) {
  float Sines[16] = {0}, Cosines[16];
  both(Xs, Sines, Cosines);
  for (int I = 0; I < 16; ++I) {
    CHECK_NEAR(Sines[I], I % 3 ? sin(Xs[I]) : 0, 2e-7);
    CHECK_NEAR(Cosines[I], I % 3 ? cos(Xs[I]) : 7, 2e-7);
  }

  const float Bases[] = {-INFINITY, -4, -0.0F, 0, 0.25F, 16, INFINITY, NAN};
  volatile float Exponents[] = {1, 2, -1, 0.5F};
  float Powers[4][8];
  simplePowers(Bases, Powers);
  for (int I = 0; I < 32; ++I) {
    float Want = powf(Bases[I % 8], Exponents[I / 8]);
    CHECK_EQ(Powers[I / 8][I % 8], Want);
    CHECK_EQ(1 / Powers[I / 8][I % 8], 1 / Want);
  }
}

static void checkEnvironment(void) {
  // What an inactive lane holds never reaches the function.
  float Values[] = {0, 2, -1, 3, INFINITY, 4, 1e30F};
  feclearexcept(FE_ALL_EXCEPT);
  guarded(Values);
#ifndef __ARM_FEATURE_SME // Entering streaming mode raises every flag.
  CHECK(!fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW));
#endif
  CHECK_NEAR(Values[1], log(2) + sin(2) + exp(2) + atanh(0.25), 1e-6);

  errno = 0;
  unguarded(Values);
  CHECK_EQ(errno, 0);
  CHECK(Values[0] == -INFINITY && isnan(Values[2]) && Values[6] == INFINITY);

  double Halves[] = {-1.5, -0.5, 0.25, 2.5};
  fesetround(FE_UPWARD);
  toIntegers(Halves);
  fesetround(FE_TONEAREST);
  CHECK_INTS(Halves, -1, 0, 1, 3);
}

int main(void) {
  for (int I = 0; I < Count; ++I)
    Xs[I] = (float)randomInt(1, 4000) / 1024;
  checkShapes();
  checkForms();
  checkEnvironment();
}
