// Masked code that is costly enough to be skipped, and loops whose exits are
// partly shared, give what the sequential program gives. Rare conditions make
// blocks in which no lane is active.
// RUN: %run-everywhere --like-sequential %s --targets=avx2,avx512,neon
// RUN: %run-everywhere --like-sequential %s --targets=sse2,sve256,sme --levels=2

#include "loops.h"

LOOP(rareArms) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int X = I;
    if (A[I] == 20)
      X = 1000 / (B[I] | 1);
    else if (A[I] > -20)
      X += B[I] == 7 ? 500 % (A[I] + 20) : 3;
    else
      X = A[N - 1] / A[I];
    Out[I] = X;
  }
  return 0;
}

LOOP(setOnlyWhereUsed) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    const int *From;
    int Quotient;
    if (A[I] > 18) {
      From = &B[(unsigned char)I];
      Quotient = 999 / A[I];
    }
    Out[I] = 1;
    if (A[I] > 18)
      Out[I] = *From + Quotient;
  }
  return 0;
}

LOOP(sharedBoundFirst) {
  OVER(32);
  for (int I = 0; I < N; ++I) {
    int X = A[I], Steps = 0;
    for (; Steps < N / 4 && X < 40; ++Steps)
      X += B[Steps] + 3;
    Out[I] = 1000 * Steps + X;
  }
  return 0;
}

LOOP(sharedBoundOrOwn) {
  OVER(12);
  for (int I = 0; I < N; ++I) {
    int X = A[I], Steps = 0;
    while (Steps < 2 || X < 30)
      X += 1 + ++Steps;
    while (X > 0 && Steps < N)
      X -= 300 / ++Steps;
    Out[I] = 1000 * Steps + X;
  }
  return 0;
}

static inline int firstMatch(const int *B, int N, int Wanted) {
  for (int J = 0; J < N; ++J) {
    if (B[J] + Wanted > 30) {
      int Quotient = 700 / (B[J] + Wanted);
      if (Quotient > 18 && Quotient < 22)
        return 100 * J + Quotient;
    }
  }
  return -2;
}

LOOP(rareReturn) {
  OVER(16);
  for (int I = 0; I < N; ++I)
    Out[I] = firstMatch(B, N, A[I]);
  return 0;
}

LOOP(exitsOfEveryKind) {
  long Total = 0;
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int X = A[I], Why = 0;
    for (int J = 0; J < N; ++J) {
      if (J % 5 == 4) {
        if (X == B[J]) {
          Why = 1;
          break;
        }
      }
      if (X > 25)
        goto Over;
      if (J == 40)
        break;
      if (X & 1)
        continue;
      X = 60 / (X | 1) + B[J];
    }
    X += 100;
  Over:
    Out[I] = 4 * X + Why;
    Total += X;
  }
  return ripple_reduceadd(1, Total);
}
