// Any control flow in the body of an annotated loop acts per iteration, and
// the last, partial block stays off the guard pages.
// RUN: %run-everywhere --like-sequential %s

#include "loops.h"
#include <limits.h>

LOOP(shortCircuit) {
  OVER(16);
  for (int I = 0; I < N; ++I)
    Out[I] = (I + 1 < N && A[I + 1] > 0) || (I > 0 && B[I - 1] < 0) ? A[I] : 7;
  return 0;
}

LOOP(switchWithFallThrough) {
  OVER(13);
  for (int I = 0; I < N; ++I) {
    int X = 0;
    switch (A[I]) {
    case 1:
      X = 5;
    case 2:
    case 3:
      X += 7;
      break;
    default:
      X = B[I];
    case 10 ... 15:
      X *= 2;
      break;
    case -4:
      continue;
    }
    Out[I] = X;
  }
  return 0;
}

LOOP(collatz) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int Steps = 0;
    for (unsigned X = A[I] + 21; X != 1; ++Steps)
      X = X % 2 ? 3 * X + 1 : X / 2;
    Out[I] = Steps;
  }
  return 0;
}

LOOP(nestedLoops) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    int Sum = 0, J;
    for (J = 0; J < A[I]; ++J) {
      if (J == B[I])
        continue;
      int K = 0;
      do {
        if (K + J == 17)
          goto Done;
        if (K * J > 30)
          break;
        Sum += K ^ J;
      } while (++K < B[I]);
      Sum += K;
    }
  Done:
    Out[I] = Sum * 32 + J;
  }
  return 0;
}

LOOP(irreducible) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    int X = A[I], Steps = 0;
    if (B[I] & 1)
      goto Middle;
    while (X < 20) {
      X += 3;
    Middle:
      X += 2;
      ++Steps;
    }
    Out[I] = X * 100 + Steps;
  }
  return 0;
}

LOOP(searchInLane) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    const int *P = A + I;
    while (P != A + N && *P < 10)
      ++P;
    Out[I] = P - A;
  }
  return 0;
}

LOOP(guardedDivision) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int Top = A[I] < -15 ? INT_MIN : A[I];
    if (B[I] != 0 && (B[I] != -1 || Top != INT_MIN))
      Out[I] = Top / B[I] + Top % B[I];
  }
  return 0;
}

LOOP(invariantDivisor) {
  int Divisor = N % 3 - 1;
  OVER(5);
  for (int I = 0; I < N; ++I) {
    int Top = A[I] < 0 ? INT_MIN : A[I];
    if (Top >= 0 && Divisor != 0)
      Out[I] = Top / Divisor;
    if (A[I] > 20)
      Out[I] = 100 / (N - N);
  }
  return 0;
}

LOOP(guardedShift) {
  OVER(16);
  for (int I = 0; I < N; ++I)
    if ((unsigned)A[I] < 16 && (1 << A[I]) & 0x5a5a)
      Out[I] = 1;
  return 0;
}

LOOP(exitTestIsPoisonAfterwards) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int Shift = A[I] & 15;
    while (Shift < 28 && (1 << Shift) % 7 != B[I])
      Shift += 5;
    Out[I] = Shift;
  }
  return 0;
}

LOOP(descendingGuardedStore) {
  OVER(16);
  for (int I = N - 2; I >= 0; --I)
    if (I % 2 == 0)
      Out[I | 1] = A[I];
  return 0;
}

LOOP(indexBeforeTheArray) {
  OVER(16);
  for (unsigned I = 0; I < N; ++I)
    if (I >= 3)
      Out[I] = A[I - 3];
  return 0;
}

LOOP(positionsOfExtremes) {
  int Least = 99, Most = -99, LeastAt = 999, MostAt = 999;
  OVER(8);
  for (int I = 0; I < N; ++I) {
    if (A[I] < Least)
      Least = A[I], LeastAt = I;
    if (A[I] > Most)
      Most = A[I], MostAt = I;
  }
  return ripple_reducemin(1,
                          Least == ripple_reducemin(1, Least) ? LeastAt : 999) *
             1000 +
         ripple_reducemin(1, Most == ripple_reducemax(1, Most) ? MostAt : 999);
}

LOOP(lastMatch) {
  int Last = -1;
  OVER(16);
  for (int I = 0; I < N; ++I)
    if (A[I] > 17)
      Last = 4 * I;
    else
      Out[I] = 0;
  return ripple_reducemax(1, Last);
}

LOOP(storeThenIncrement) {
  OVER(8);
  for (int I = 0; I < N - 2; I += 3) {
    Out[I + 1] = A[I];
    Out[I + 1]++;
    Out[I + 2] = Out[I] + Out[I + 1];
  }
  return 0;
}

LOOP(negativeZeroSum) {
  float Sum = -0.0f;
  OVER(5);
  for (int I = 0; I < N; ++I)
    if (A[I] > 19)
      Sum += A[I];
  return __builtin_signbit(ripple_reduceadd(1, Sum)) != 0;
}

LOOP(guardedPointer) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    const int *P = A[I] > 0 ? &B[N - 1 - I] : NULL;
    Out[I] = P ? *P : 0;
  }
  return 0;
}

LOOP(narrowTails) {
  const signed char *Bytes = (const signed char *)A;
  OVER(64);
  for (int I = 0; I < 4 * N; ++I)
    ((signed char *)Out)[I] = Bytes[I] / 3;
  return 0;
}

LOOP(lastWriterWins) {
  OVER(16);
  for (int I = 0; I < N; ++I)
    Out[(A[I] + 20) % N] = I;
  return 0;
}
