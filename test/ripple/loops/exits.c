// An iteration that leaves an annotated loop ends it as in a sequential run.
// RUN: %run-everywhere --like-sequential %s --targets=avx2,avx512,sme

#include "loops.h"

LOOP(breakKeepsCounter) {
  int I;
  OVER(16);
  for (I = 0; I < N; ++I) {
    if (A[I] > 18)
      break;
    Out[I] = A[I];
  }
  return I;
}

LOOP(returnsValue) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int Product = A[I] * B[I];
    if (Product > 250)
      return Product * 1000 + I;
    Out[I] = Product;
  }
  return -1;
}

LOOP(recordsAndBreaks) {
  int Found = -1;
  OVER(8);
  for (int I = N - 1; I >= 0; --I)
    if (A[I] == B[I]) {
      Found = I;
      Out[I] = 7;
      break;
    }
  return Found;
}

LOOP(storesResultAndBreaks) {
  OVER(8);
  for (int I = 0; I < N; ++I)
    if (A[I] > 15) {
      Out[0] = I;
      break;
    }
  return 0;
}

LOOP(severalExits) {
  int I;
  OVER(16);
  for (I = 0; I < N; ++I) {
    if (A[I] == 20)
      goto High;
    if (A[I] == -20)
      break;
    if (B[I] == 0)
      return -I;
    if (B[I] & 1)
      continue;
  }
  return I;
High:
  return 1000 + I;
}

LOOP(sumUntilBreak) {
  int Sum = 0;
  OVER(16);
  for (int I = 0; I < N; ++I) {
    if (A[I] > 18)
      break;
    Sum += A[I];
  }
  return ripple_reduceadd(1, Sum);
}

LOOP(breakAtTheEnd) {
  int I;
  OVER(16);
  for (I = 0; I < N; ++I) {
    int Local[2] = {A[I], B[I]};
    if (Local[I & 1] > 17)
      break;
  }
  return I;
}

LOOP(exitReadsArray) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int Local[3] = {A[I], B[I], I};
    if (Local[I & 1] > 17)
      return Local[I % 3];
  }
  return -99;
}

LOOP(exitReadsStruct) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    struct {
      int X, Y;
    } Pair = {A[I], I};
    if (Pair.X > 17)
      return Pair.Y;
  }
  return -99;
}

LOOP(exitUpdatesOuterLocal) {
  int Value = 0;
  OVER(16);
  for (int I = 0; I < N; ++I) {
    if (A[I] > 17) {
      Value += B[I];
      if (Value < 0)
        Value = I;
      break;
    }
  }
  return Value;
}

LOOP(exitRunsLoop) {
  OVER(16);
  for (int I = 0; I < N; ++I)
    if (A[I] > 17) {
      long Sum = 0;
      for (int K = 0; K < I; ++K)
        Sum += B[K];
      return Sum;
    }
  return -99;
}

LOOP(scalarBreak) {
  int I;
  OVER(16);
  for (I = 0; I < N; ++I) {
    if (N == 45)
      break;
    Out[I] = 1;
  }
  return I;
}

LOOP(alwaysBreaks) {
  int I;
  OVER(16);
  for (I = 0; I < N; ++I) {
    Out[I] = 5;
    break;
  }
  return I;
}

LOOP(fromInnerLoop) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    for (int K = 0; K < (B[I] & 7); ++K)
      if (A[I] + K == 23)
        return I * 100 + K;
  }
  return -1;
}

LOOP(fromInnerLoopBeforeStore) {
  int I;
  OVER(8);
  for (I = 0; I < N; ++I) {
    int Sum = 0;
    for (int K = 0; K < 4; ++K) {
      Sum += A[I] * K;
      if (Sum > 110)
        goto Done;
    }
    Out[I] = Sum;
  }
Done:
  return I;
}

LOOP(fromSwitch) {
  int I;
  OVER(16);
  for (I = 0; I < N; ++I) {
    switch (A[I]) {
    case 3:
      return I;
    case 4:
      continue;
    case 5:
      break;
    default:
      if (A[I] + B[I] > 33)
        goto Done;
    }
    Out[I] = 1;
  }
Done:
  return -I;
}

LOOP(innerAnnotatedBreak) {
  ripple_block_t BS = ripple_set_block_shape(0, 4, 3);
  ripple_parallel(BS, 1);
  for (int Y = 0; Y < N / 10; ++Y) {
    int X;
    ripple_parallel(BS, 0);
    for (X = 0; X < 9; ++X) {
      if (A[Y * 10 + X] > 13)
        break;
      Out[Y * 10 + X] = X;
    }
    Out[Y * 10 + 9] = X;
  }
  return 0;
}

LOOP(returnFromNestedAnnotated) {
  ripple_block_t BS = ripple_set_block_shape(0, 4, 3);
  ripple_parallel(BS, 1);
  for (int Y = 0; Y < N / 10; ++Y) {
    ripple_parallel(BS, 0);
    for (int X = 0; X < 10; ++X)
      if (A[Y * 10 + X] > 18)
        return Y * 100 + X;
  }
  return -1;
}

LOOP(gotoFromNestedAnnotated) {
  int X = -1, Y;
  long Where = -1;
  ripple_block_t BS = ripple_set_block_shape(0, 4, 3);
  ripple_parallel(BS, 1);
  for (Y = 0; Y < N / 10; ++Y) {
    ripple_parallel(BS, 0);
    for (int X = 0; X < 10; ++X)
      if (A[Y * 10 + X] > 18) {
        Where = X;
        goto Done;
      }
    Out[Y] = Y;
  }
Done:
  return Where * 100 + Y + X;
}

LOOP(continueOuterLoop) {
  long Sum = 0;
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  for (int Y = 0; Y < N / 15; ++Y) {
    ripple_parallel(BS, 0);
    for (int X = 0; X < 15; ++X)
      if (A[Y * 15 + X] > 17)
        goto Next;
    Sum += Y + 1;
  Next:;
  }
  return Sum;
}

LOOP(peelBreak) {
  int I;
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel_peel(BS, 0);
  for (I = 0; I < N; ++I) {
    if (A[I] > 17)
      break;
    Out[I] = 1;
  }
  return I;
}

LOOP(twoDimensionsBreak) {
  const int *P;
  ripple_block_t BS = ripple_set_block_shape(0, 4, 3);
  ripple_parallel(BS, 1, 0);
  for (P = A; P != A + N; ++P) {
    if (*P > 18)
      break;
    Out[P - A] = 1;
  }
  return P - A;
}

LOOP(labelInBody) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int X = A[I];
  Again:
    if (X > 3) {
      X /= 2;
      goto Again;
    }
    if (X == -19)
      break;
    Out[I] = X;
  }
  return 0;
}
