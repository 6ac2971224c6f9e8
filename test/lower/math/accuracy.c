// Each function keeps within the error that docs/math.md states, against the C
// library at the next higher precision. Prints the largest errors, in ULP.
// RUN: %run-everywhere %s --levels=2
// RUN: %run-everywhere %s --targets=sse2,avx512,sme --levels=0
// RUN: %run-everywhere %s --targets=x86,neon --levels=3 -ffast-math
// This one fuses a product into its uses even where it has several.
// RUN: %run-everywhere %s --targets=neon --levels=2 -ffp-contract=fast \
// RUN:   -mtune=thunderx2t99

#define _GNU_SOURCE
#include "check.h"
#include <float.h>
#include <math.h>
#include <ripple.h>
#include <string.h>

// Its C library lacks these, and it has no other way to round.
#ifdef __wasm__
static float roundevenf(float X) { return rintf(X); }
static double roundeven(double X) { return rint(X); }
static long double roundevenl(long double X) { return rintl(X); }
#endif

// Emulating a long double takes long.
#ifndef SAMPLES
#ifdef __aarch64__
#define SAMPLES 300
#else
#define SAMPLES 10000
#endif
#endif

// The name, the arguments, the error for floats and for doubles, and an interval
// that deserves more samples.
#define EACH_FUNCTION(Do)                                                      \
  Do(exp, (X), 1.5, 1.5, -110, 95);                                            \
  Do(exp2, (X), 1.5, 1.5, -155, 130);                                          \
  Do(exp10, (X), 1, 1, -47, 40);                                               \
  Do(expm1, (X), 2.5, 2.5, -20, 90);                                           \
  Do(log, (X), 2.5, 2.5, 0.25, 4);                                             \
  Do(log2, (X), 4, 4, 0.25, 4);                                                \
  Do(log10, (X), 1, 1, 0.25, 4);                                               \
  Do(log1p, (X), 3.5, 3.5, -1, 3);                                             \
  Do(pow, (X, Y), 3, 1, 0.5, 2);                                               \
  Do(cbrt, (X), 1, 1, -9, 9);                                                  \
  Do(hypot, (X, Y), 1.5, 1.5, -9, 9);                                          \
  Do(sin, (X), 2.5, 3, -20000, 20000);                                         \
  Do(cos, (X), 2.5, 3, -20000, 20000);                                         \
  Do(tan, (X), 3, 4, -20000, 20000);                                           \
  Do(asin, (X), 2.5, 2.5, -1, 1);                                              \
  Do(acos, (X), 1.5, 1.5, -1, 1);                                              \
  Do(atan, (X), 2, 3.5, -4, 4);                                                \
  Do(atan2, (X, Y), 2, 3.5, -4, 4);                                            \
  Do(sinh, (X), 3, 3, -90, 90);                                                \
  Do(cosh, (X), 2, 2, -90, 90);                                                \
  Do(tanh, (X), 3, 3, -10, 10);                                                \
  Do(asinh, (X), 3.5, 3.5, -4, 4);                                             \
  Do(acosh, (X), 3.5, 3.5, 1, 4);                                              \
  Do(atanh, (X), 3.5, 3.5, -1, 1);                                             \
  Do(erf, (X), 2.5, 2.5, -4, 4);                                               \
  Do(erfc, (X), 4.5, 4.5, -2, 11);                                             \
  Do(sqrt, (X), 0, 0, 0, 4);                                                   \
  Do(ldexp, (X, EXPONENT(Y)), 0, 0, -300, 300);                                \
  Do(fmod, (X, Y), 0, 0, -100, 100);                                           \
  Do(fabs, (X), 0, 0, -4, 4);                                                  \
  Do(copysign, (X, Y), 0, 0, -4, 4);                                           \
  Do(floor, (X), 0, 0, -4, 4);                                                 \
  Do(ceil, (X), 0, 0, -4, 4);                                                  \
  Do(trunc, (X), 0, 0, -4, 4);                                                 \
  Do(round, (X), 0, 0, -4, 4);                                                 \
  Do(roundeven, (X), 0, 0, -4, 4);                                             \
  Do(rint, (X), 0, 0, -4, 4);                                                  \
  Do(nearbyint, (X), 0, 0, -4, 4);

#define EXPONENT(Y) ((Y) > -2e9F && (Y) < 2e9F ? (int)(Y) : INT32_MIN)

#define DEFINE_KERNEL(T, Name, Args)                                           \
  KERNEL static void block_##Name(const T *Xs, const T *Ys, T *Out, int N) {   \
    ripple_block_t B = ripple_set_block_shape(0, ripple_native_lanes(T));      \
    ripple_parallel(B, 0);                                                     \
    for (int I = 0; I < N; ++I) {                                              \
      __attribute__((unused)) T X = Xs[I], Y = Ys[I];                          \
      Out[I] = Name Args;                                                      \
    }                                                                          \
  }

#define DEFINE_REFERENCE(T, Name, Args)                                        \
  static long double scalar_##Name(double WideX, double WideY) {               \
    static __typeof__(Name) *volatile Library = Name;                          \
    __attribute__((unused)) T X = (T)WideX, Y = (T)WideY;                      \
    return Library Args;                                                       \
  }

#define DEFINE(Name, Args, ...)                                                \
  DEFINE_KERNEL(float, Name##f, Args)                                          \
  DEFINE_KERNEL(double, Name, Args)                                            \
  DEFINE_REFERENCE(float, Name##f, Args)                                       \
  DEFINE_REFERENCE(double, Name, Args)                                         \
  DEFINE_REFERENCE(long double, Name##l, Args)
EACH_FUNCTION(DEFINE)

typedef long double Reference(double, double);

typedef struct {
  const char *Name;
  int IsBinary, IsDouble;
  double Bound, Low, High;
  void (*OnFloats)(const float *, const float *, float *, int);
  void (*OnDoubles)(const double *, const double *, double *, int);
  Reference *Want;
} Function;

enum { Batch = 8192, MostLanes = 16 };
static double Xs[Batch + 2 * MostLanes], Ys[Batch + 2 * MostLanes];
static int Count;
static double Worst;

// These look at bits, which -ffast-math leaves alone.
static uint64_t bitsOf(double X) {
  volatile union {
    double Real;
    uint64_t Bits;
  } Both = {X};
  return Both.Bits;
}
static double fromBits(uint64_t Bits) {
  volatile union {
    uint64_t Bits;
    double Real;
  } Both = {Bits};
  return Both.Real;
}
static int exponentOf(double X) { return (int)(bitsOf(X) >> 52 & 2047) - 1023; }
static int isNaN(double X) { return bitsOf(X) << 1 > 0xffeULL << 52; }

static double narrowed(const Function *F, long double X) {
  return F->IsDouble ? (double)X : (float)X;
}

/// -ffast-math does away with NaNs, infinities and denormals.
static int isCovered(const Function *F, double X, int IsZero) {
#ifdef __FAST_MATH__
  return IsZero || abs(exponentOf(X)) < (F->IsDouble ? 1022 : 126);
#else
  return 1;
#endif
}

static double errorOf(const Function *F, double Got, long double Want) {
  double Rounded = narrowed(F, Want);
  if (isNaN(Got) || isNaN(Rounded))
    return isNaN(Got) && isNaN(Rounded) ? 0 : DBL_MAX;
#ifndef __FAST_MATH__
  if ((bitsOf(Got) ^ bitsOf(Rounded)) >> 63)
    return DBL_MAX;
#endif
  int Most = F->IsDouble ? 1023 : 127;
  if (Want == 0 || (exponentOf(Rounded) > Most && Got == Rounded))
    return Got == Rounded ? 0 : DBL_MAX;
  // Infinity is the number after the largest.
  long double Value =
      exponentOf(Got) > Most ? ldexpl(Got < 0 ? -2 : 2, Most) : Got;
  int Exponent = ilogbl(Want) < 1 - Most ? 1 - Most : ilogbl(Want);
  return (double)ldexpl(fabsl(Value - Want),
                        (F->IsDouble ? 52 : 23) - Exponent);
}

static void run(const Function *F, int First, double *Out) {
  static float X[Batch + MostLanes], Y[Batch + MostLanes], Z[Batch + MostLanes];
  if (F->IsDouble)
    return F->OnDoubles(Xs + First, Ys + First, Out + First, Count - First);
  for (int I = First; I < Count; ++I) {
    X[I - First] = (float)Xs[I];
    Y[I - First] = (float)Ys[I];
  }
  F->OnFloats(X, Y, Z, Count - First);
  for (int I = First; I < Count; ++I)
    Out[I] = Z[I - First];
}

static void flush(const Function *F, double Bound) {
  static double Got[Batch + 2 * MostLanes], Again[Batch + 2 * MostLanes];
  run(F, 0, Got);
  run(F, 1, Again);
  for (int I = 0; I < Count; ++I) {
    long double Want = F->Want(Xs[I], Ys[I]);
#ifdef __wasm__
    // Its C library gives 0 for a large negative number.
    if (strstr(F->Name, "acosh") && Xs[I] < 1)
      Want = NAN;
#endif
    if (!isCovered(F, Xs[I], bitsOf(Xs[I]) == 0) ||
        !isCovered(F, Ys[I], bitsOf(Ys[I]) == 0) ||
        !isCovered(F, (double)Want, bitsOf((double)Want) == 0 && Want == 0))
      continue;
    double Error = errorOf(F, Got[I], Want);
    if (Error > Bound)
      CHECK_FAIL("%s(%a, %a) is %a, not %La: %g ULP", F->Name, Xs[I], Ys[I],
                 Got[I], Want, Error);
    Worst = Error > Worst ? Error : Worst;
    if (I != 0 && bitsOf(Got[I]) != bitsOf(Again[I]) && !isNaN(Got[I]))
      CHECK_FAIL("%s(%a, %a) depends on other lanes", F->Name, Xs[I], Ys[I]);
  }
  Count = 0;
}

static void add(const Function *F, double X, double Y) {
  Xs[Count] = narrowed(F, X);
  Ys[Count] = F->IsBinary ? narrowed(F, Y) : 0;
  if (++Count == Batch)
    flush(F, F->Bound);
}

static uint64_t randomWord(void) {
  uint64_t High = randomBits();
  return High << 32 | randomBits();
}

static double between(double Low, double High) {
  return Low + (High - Low) * (double)(randomWord() >> 11) * 0x1p-53;
}

static double randomArgument(const Function *F) {
  double Sign = randomBits() % 2 ? 1 : -1;
  switch (randomInt(0, 7)) {
  case 0:
    return ldexp(Sign * between(1, 2),
                 F->IsDouble ? randomInt(-1074, 1023) : randomInt(-149, 127));
  case 1:
    return ldexp(Sign * between(1, 2), randomInt(-30, 54));
  case 2:
    return Sign + ldexp(between(-1, 1), -randomInt(0, F->IsDouble ? 52 : 23));
  case 3:
    return Sign * (randomInt(1, 1 << randomInt(1, 20)) * M_PI_2);
  case 4:
    return between(-2, 2);
  case 5:
    return between(F->Low, F->High) * (F->IsDouble ? 8 : 1);
  default:
    return between(F->Low, F->High);
  }
}

static void addSpecialArguments(const Function *F) {
  double Largest = F->IsDouble ? DBL_MAX : FLT_MAX;
  double Least = F->IsDouble ? DBL_MIN : FLT_MIN;
  double Epsilon = F->IsDouble ? DBL_EPSILON : FLT_EPSILON;
  const double Everywhere[] = {0,
                               0.5,
                               1,
                               2,
                               3,
                               1 / Epsilon + 1,
                               Least * Epsilon,
                               Least * 0.75,
                               Least,
                               Largest,
                               2.5,
                               1e9,
                               fromBits(0x7ffULL << 52),
                               fromBits(0xfffULL << 51)};
  enum { Kinds = 2 * sizeof Everywhere / sizeof *Everywhere };
  for (int I = 0; I < Kinds; ++I)
    for (int J = 0; J < (F->IsBinary ? Kinds : 1); ++J)
      add(F, I % 2 ? -Everywhere[I / 2] : Everywhere[I / 2],
          J % 2 ? -Everywhere[J / 2] : Everywhere[J / 2]);

  // Either side of where a result overflows, underflows or rounds otherwise,
  // and the float and the double that come closest to a multiple of pi/2.
  const double Edges[] = {log(Largest),
                          log(Largest) + M_LN2,
                          log(Least),
                          log(Least) + log(Epsilon),
                          log2(Largest),
                          log10(Largest),
                          0.5,
                          1,
                          1.5,
                          0.5 / Epsilon,
                          0x1p17,
                          0x1.f37c8ap95,
                          0x1.6ac5b262ca1ffp849};
  for (size_t I = 0; I < sizeof Edges / sizeof *Edges; ++I)
    for (int Step = -2; Step <= 2; ++Step) {
      add(F, Edges[I] * (1 + Step * Epsilon / 2), 1);
      add(F, Edges[I] * -(1 + Step * Epsilon / 2), 1);
    }
}

/// Programs count on such results as pow(10, 2) and cos(0) being exact.
static void checkExactResults(const Function *F) {
  static const char *const Exact[] = {"exp2", "exp10", "log2", "log10",
                                      "pow",  "cbrt",  "hypot"};
  int Promised = 0;
  for (size_t I = 0; I < sizeof Exact / sizeof *Exact; ++I)
    Promised |= strncmp(F->Name, Exact[I], strlen(Exact[I])) == 0;
  for (int I = 0; I < (Promised ? 500 : 2); ++I) {
    double X = F->IsBinary ? I % 25
               : I < 30    ? I
               : I < 40    ? pow(10, I - 30)
               : I < 140   ? ldexp(1, I - 90)
                           : (I - 140) * (I - 140) * (I - 140) % (1 << 24);
    long double Want = F->Want(X, I / 25);
    if (Want ==
        (int64_t)fminl(fmaxl(Want, -100), F->IsDouble ? 0x1p52 : 0x1p23))
      add(F, X, I / 25);
  }
  flush(F, 0);
}

static void check(Function F) {
#ifdef __FAST_MATH__
  // LLVM makes this one an estimate, as it does for scalars.
  if (strcmp(F.Name, "sqrtf") == 0)
    return;
#endif
  Worst = 0;
  checkExactResults(&F);
  addSpecialArguments(&F);
  for (long I = 0; I < SAMPLES; ++I) {
    double X = randomArgument(&F), Y = randomArgument(&F);
    // Most pairs would make a power overflow, which tests little.
    if (F.OnDoubles == block_pow && I % 2)
      Y = between(-1, 1) * (F.IsDouble ? 745 : 104) / log(fabs(X));
    add(&F, X, I % 8 == 1 ? rint(Y) : Y);
  }
  flush(&F, F.Bound);
  printf("%s %.2f%c", F.Name, Worst, F.IsDouble ? '\n' : ' ');
}

int main(void) {
  // An exact function is its own reference.
#define CHECK_BOTH(Name, Args, Single, Double, Low, High)                      \
  check((Function){#Name "f", sizeof #Args > sizeof "(X)", 0, Single, Low,     \
                   High, block_##Name##f, block_##Name,                        \
                   Single == 0 ? scalar_##Name##f : scalar_##Name});           \
  check((Function){#Name, sizeof #Args > sizeof "(X)", 1, Double, Low, High,   \
                   block_##Name##f, block_##Name,                              \
                   Double == 0 ? scalar_##Name : scalar_##Name##l})
  EACH_FUNCTION(CHECK_BOTH)
}
