// A call of a plain function gives what one call for each iteration would.
// RUN: %run-everywhere --like-sequential %s --targets=avx2,sme

#include "loops.h"
#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>

__attribute__((noinline)) static int clamp(int X, int Low, int High) {
  if (X < Low)
    return Low;
  return X > High ? High : X;
}

static int gcd(int X, int Y) { return Y == 0 ? X : gcd(Y, X % Y); }

static int digits(int X) {
  for (int Count = 1;; ++Count)
    if ((X /= 3) == 0)
      return Count;
}

LOOP(values) {
  OVER(16);
  for (int I = 0; I < N; ++I)
    Out[I] = A[I] > 0 ? clamp(B[I], -5, 5) + digits(A[I]) : gcd(A[I], B[I]);
  return 0;
}

static long Total;
static void addTo(long *Sum, int X) { *Sum = *Sum * 3 % 1000003 + X; }
static int next(int Ignored) {
  static int Count;
  return ++Count;
}

LOOP(sharedStateInOrder) {
  Total = 0;
  OVER(16);
  for (int I = 0; I < N; ++I)
    if (B[I] > 0) {
      addTo(&Total, A[I]);
      Out[I] = next(I);
    }
  return Total;
}

static void append(int *List, int *Count, int X) { List[(*Count)++] = X; }

LOOP(localStateInOrder) {
  int Count = 0;
  OVER(16);
  for (int I = 0; I < N; ++I)
    append(Out, &Count, A[I]);
  return Count;
}

static void divide(int X, int Y, int *Quotient, int *Rest) {
  *Quotient = X / Y;
  *Rest = X % Y;
}

static int tryHalve(int X, int *Half) {
  if (X & 1)
    return 0;
  *Half = X / 2;
  return 1;
}

static void bump(int *X) { ++*X; }

LOOP(outPointers) {
  int Quotient, Rest;
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int Half = 99;
    divide(A[I], 3, &Quotient, &Rest);
    if (!tryHalve(B[I], &Half))
      bump(&Half);
    Out[I] = Quotient * 1000 + Rest * 200 + Half;
  }
  return 0;
}

LOOP(libraryOutPointers) {
  int Exponent;
  OVER(8);
  for (int I = 0; I < N; ++I) {
    double Whole;
    frexp(A[I], &Exponent);
    double Part = modf(B[I] / 4.0, &Whole);
    div_t Both = div(A[I], 3);
    Out[I] = Exponent + 100 * Whole + 8 * Part + Both.quot * Both.rem;
  }
  return 0;
}

struct Small {
  float X, Y, Z;
};
struct Large {
  long Items[9];
};

static struct Small scale(struct Small V, float By) {
  return (struct Small){V.X * By, V.Y * By, V.Z * By};
}

static struct Large fill(int X) {
  struct Large Result;
  for (int K = 0; K < 9; ++K)
    Result.Items[K] = X + K;
  return Result;
}

static long spoil(struct Large Copy, int At) {
  Copy.Items[At] = 0;
  return Copy.Items[0] + Copy.Items[1];
}

static long spoilRecursively(struct Large Copy, int At) {
  return At < 0 ? Copy.Items[0]++
                : spoilRecursively(Copy, At - 1) + Copy.Items[At];
}

LOOP(structsByValue) {
  struct Large Shared = fill(N);
  OVER(8);
  for (int I = 0; I < N; ++I) {
    struct Small V = scale((struct Small){A[I], B[I], 1}, I);
    Out[I] = V.X + V.Y + V.Z + spoil(fill(A[I]), I % 9) + spoil(Shared, I & 1) +
             spoilRecursively(fill(B[I]), I % 3);
  }
  return Shared.Items[0];
}

static void countUp(int *X, int Times) {
  if (Times) {
    ++*X;
    countUp(X, Times - 1);
  }
}

LOOP(outPointerUnderMask) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int X = 0;
    if (A[I] > 0)
      countUp(&X, 2);
    Out[I] = X;
  }
  return 0;
}

static int lookUp(int Key) {
  int Table[4] = {5, 6, 7, 8};
  Table[Key & 3] = 0;
  return Table[1] + Table[Key >> 2 & 3];
}

LOOP(arrayInCallee) {
  OVER(16);
  for (int I = 0; I < N; ++I)
    Out[I] = lookUp(A[I]);
  return 0;
}

static int twice(int X) { return 2 * X; }
static int negate(int X) { return -X; }
static int apply(int (*Function)(int), int X) { return Function(X); }

LOOP(functionPointers) {
  static int (*const Table[])(int) = {twice, negate, abs, digits};
  int (*Same)(int) = Table[N & 3];
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int (*Own)(int) = A[I] > 0 ? Table[B[I] & 3] : NULL;
    Out[I] = Same(A[I]) + apply(twice, B[I]) + (Own ? Own(7) : 0);
  }
  return 0;
}

static int sum(int Count, ...) {
  va_list Args;
  va_start(Args, Count);
  int Sum = 0;
  while (Count--)
    Sum += va_arg(Args, int);
  va_end(Args);
  return Sum;
}

__attribute__((weak)) int replaceable(int X) { return X + 1; }

#ifdef __x86_64__
__attribute__((target("sse4a")))
#endif
static int forAnotherTarget(int X) {
  return 3 * X;
}

LOOP(cannotBeInlined) {
  OVER(16);
  for (int I = 0; I < N; ++I)
    Out[I] = sum(2, A[I], I) + replaceable(B[I]) + forAnotherTarget(I);
  return 0;
}

static void copy(int *restrict To, const int *restrict From) {
  *To = *From + 1;
}

LOOP(restrictHoldsInOneCall) {
  OVER(4);
  for (int I = 4; I < N; ++I)
    copy(&Out[I], &Out[I - 4]);
  return 0;
}

LOOP(atomicHistogram) {
  OVER(16);
  for (int I = 0; I < N; ++I)
    __atomic_fetch_add(&Out[(A[I] + 20) % N], 1, __ATOMIC_RELAXED);
  return 0;
}

LOOP(atomicTotal) {
  atomic_long Sum = 0;
  OVER(16);
  for (int I = 0; I < N; ++I)
    Out[I] = atomic_fetch_add(&Sum, A[I]);
  return Sum;
}

static int checked(int X) {
  assert(X <= 20);
  if (X < -20)
    abort();
  return X;
}

LOOP(assertions) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    assert(I < N);
    __builtin_assume(I < N);
    if (A[I] > 20)
      __builtin_unreachable();
    Out[I] = checked(A[I]);
  }
  return 0;
}

LOOP(builtins) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int Sum;
    unsigned Product;
    int Lost =
        __builtin_add_overflow(A[I] * 100000000, B[I] * 100000000, &Sum) +
        2 * __builtin_mul_overflow(A[I] + 20U, 200000000U, &Product);
    Out[I] = (Sum ^ Product) / 8 + Lost + __builtin_popcount(A[I]) + abs(B[I]) +
             (A[I] ? __builtin_clz(A[I]) : 0) + lrintf(A[I] / 4.0f) +
             (int)fmodf(A[I], 3) + (int)((__int128)A[I] * B[I] >> 64) +
             (int)(A[I] * 1.5L);
  }
  return 0;
}
