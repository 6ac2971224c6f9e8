// Each function of <ripple_math.h> gives a lane what it gives a scalar, to
// within rounding, and leaves the inactive lanes alone.
// RUN: %run-everywhere %s --targets=sse2,sme --levels=0
// RUN: %run-everywhere %s --targets=avx512,neon --levels=2

#include "bfloat.h"
#include "check.h"
#include <ripple.h>
#include <ripple_math.h>

enum { Count = 11 };

#define CHECK_CALL(T, Tolerance, Call)                                         \
  do {                                                                         \
    T Xs[Count], Ys[Count], *Out = GUARDED(T, Count);                          \
    for (int I = 0; I < Count; ++I) {                                          \
      Xs[I] = (T)(randomInt(-24, 24) / 8.0F);                                  \
      Ys[I] = (T)(randomInt(-24, 24) / 8.0F);                                  \
    }                                                                          \
    ripple_block_t B = ripple_set_block_shape(0, 12);                          \
    size_t V = ripple_id(B, 0);                                                \
    if (V < Count) {                                                           \
      __attribute__((unused)) T X = Xs[V], Y = Ys[V];                          \
      Out[V] = Call;                                                           \
    }                                                                          \
    for (int I = 0; I < Count; ++I) {                                          \
      __attribute__((unused)) T X = Xs[I], Y = Ys[I];                          \
      checkNear(asDouble(Out[I]), asDouble((T)Call), Tolerance, #Call, I,      \
                __FILE__, __LINE__);                                           \
    }                                                                          \
  } while (0)

#define EACH_FUNCTION(Do)                                                      \
  Do(sqrt, X) Do(sin, X) Do(cos, X) Do(tan, X) Do(asin, X) Do(acos, X)         \
      Do(atan, X) Do(atan2, X, Y) Do(sinh, X) Do(cosh, X) Do(tanh, X)          \
          Do(exp, X) Do(exp2, X) Do(exp10, X) Do(log, X) Do(log2, X)           \
              Do(log10, X) Do(pow, X, Y) Do(ldexp, X, (int)Y) Do(fabs, X)      \
                  Do(copysign, X, Y) Do(floor, X) Do(ceil, X) Do(trunc, X)     \
                      Do(rint, X) Do(nearbyint, X) Do(round, X)                \
                          Do(roundeven, X)

#define DEFINE(Name, ...)                                                      \
  KERNEL static void check_##Name(void) {                                      \
    CHECK_CALL(double, 1e-15, Name(__VA_ARGS__));                              \
    CHECK_CALL(float, 5e-7, Name##f(__VA_ARGS__));                             \
    CHECK_CALL(_Float16, 2e-3, Name##f16(__VA_ARGS__));                        \
    CHECK_CALL(__bf16, 2e-2, Name##bf16(__VA_ARGS__));                         \
  }
EACH_FUNCTION(DEFINE)

/// The second result goes to an array, and then to a local.
#define CHECK_SECOND_RESULTS(T, Suffix)                                        \
  do {                                                                         \
    const T Xs[] = {(T)0.0F, (T) - 2.75F, (T)8.0F, (T)0.375F};                 \
    T Out[8][4];                                                               \
    int Exponents[2][4], Exponent;                                             \
    size_t V = ripple_id(ripple_set_block_shape(0, 4), 0);                     \
    Out[0][V] = frexp##Suffix(Xs[V], &Exponents[0][V]);                        \
    Out[1][V] = modf##Suffix(Xs[V], &Out[2][V]);                               \
    sincos##Suffix(Xs[V], &Out[3][V], &Out[4][V]);                             \
    T Whole, Sine, Cosine;                                                     \
    frexp##Suffix(Xs[V], &Exponent);                                           \
    modf##Suffix(Xs[V], &Whole);                                               \
    sincos##Suffix(Xs[V], &Sine, &Cosine);                                     \
    Exponents[1][V] = Exponent;                                                \
    Out[5][V] = Whole, Out[6][V] = Sine, Out[7][V] = Cosine;                   \
    CHECK_INTS(Exponents[0], 0, 2, 4, -1);                                     \
    CHECK_INTS(Exponents[1], 0, 2, 4, -1);                                     \
    for (int I = 0; I < 4; ++I) {                                              \
      double X = asDouble(Xs[I]);                                              \
      CHECK_EQ(ldexp(asDouble(Out[0][I]), Exponents[0][I]), X);                \
      CHECK_EQ(asDouble(Out[1][I]), X - trunc(X));                             \
      for (int Row = 2; Row < 8; Row += 3) {                                   \
        CHECK_EQ(asDouble(Out[Row][I]), trunc(X));                             \
        CHECK_NEAR(asDouble(Out[Row + 1][I]), sin(X), 1e-2);                   \
        CHECK_NEAR(asDouble(Out[Row + 2][I]), cos(X), 1e-2);                   \
      }                                                                        \
    }                                                                          \
  } while (0)

KERNEL static void checkSecondResults(void) {
  CHECK_SECOND_RESULTS(double, );
  CHECK_SECOND_RESULTS(float, f);
  CHECK_SECOND_RESULTS(_Float16, f16);
  CHECK_SECOND_RESULTS(__bf16, bf16);
}

#define KIND(X) (isnan(X) + 2 * isinf(X) + 4 * isfinite(X))

KERNEL static void checkOthers(void) {
  CHECK_CALL(long double, 0, sqrtl(X));
  CHECK_CALL(float, 0, fminf(X, Y));
  CHECK_CALL(double, 0, fmax(X, Y));
  CHECK_CALL(float, 0, fmaf(X, Y, X));
  CHECK_CALL(float, 0, fmodf(X, Y));
  CHECK_CALL(float, 0, lrintf(4 * X) + 100 * lroundf(4 * Y));
  CHECK_CALL(double, 0, llrint(4 * X) + 100 * llround(4 * Y));
  CHECK_CALL(float, 5e-7, erff(X));

  const float Kinds[] = {NAN, INFINITY, -INFINITY, 1};
  const int Want[] = {0x4111, 0x4222, 0x4222, 0x4444};
  int Got[4];
  size_t V = ripple_id(ripple_set_block_shape(0, 4), 0);
  Got[V] = KIND(Kinds[V]) | KIND((double)Kinds[V]) << 4 |
           KIND((_Float16)Kinds[V]) << 8 | KIND(V) << 12;
  CHECK_ARRAY_EQ(Got, Want, 4);
}

int main(void) {
#define CALL(Name, ...) check_##Name();
  EACH_FUNCTION(CALL)
  checkSecondResults();
  checkOthers();
}
