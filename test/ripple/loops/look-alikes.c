// What resembles the mistakes of ../diagnostics/iterations.c and ../diagnostics/lanes.c,
// and is in order.
// RUN: %run-everywhere --like-sequential %s -Werror --targets=sse2,avx512,neon,sve,sme

#include "loops.h"

LOOP(aBlockApart) {
  OVER(8);
  for (int I = 8; I < N; ++I)
    Out[I] = Out[I - 8] + A[I];
  return 0;
}

LOOP(readsAhead) {
  OVER(8);
  for (int I = 0; I < N - 1; ++I)
    Out[I] = Out[I + 1] + A[I];
  return 0;
}

LOOP(storesFirst) {
  int Sum = 0;
  OVER(8);
  for (int I = 1; I < N; ++I) {
    Out[I] = A[I];
    Sum += Out[I - 1] * B[I];
  }
  return ripple_reduceadd(1, Sum);
}

LOOP(redThenBlack) {
  for (int Colour = 1; Colour <= 2; ++Colour) {
    OVER(8);
    for (int I = Colour; I < N - 1; I += 2)
      Out[I] = Out[I - 1] + Out[I + 1] + A[I];
  }
  return 0;
}

LOOP(oddFromEven) {
  OVER(8);
  for (int I = 1; I < N; ++I)
    if (I % 2)
      Out[I] = Out[I - 1] + A[I];
  return 0;
}

LOOP(flagUnderCondition) {
  static int Found;
  Found = 0;
  OVER(8);
  for (int I = 0; I < N; ++I)
    if (A[I] > 15)
      Found = 1;
  return Found;
}

LOOP(countedByOneLane) {
  static int Count;
  Count = 0;
  OVER(8);
  for (int I = 0; I < N; ++I)
    if (I == 0)
      ++Count;
  return Count;
}

LOOP(countedInLocal) {
  int Count = 0;
  OVER(8);
  for (int I = 0; I < N; ++I)
    if (A[I] > 0)
      ++Count;
  return ripple_reduceadd(1, Count);
}

LOOP(scalarForEachIteration) {
  int Sum = 0;
  OVER(8);
  for (int I = 0; I < N; ++I)
    Sum += A[I] + N;
  return 5 + ripple_reduceadd(1, Sum);
}

LOOP(extremumWithStart) {
  int Most = 5;
  OVER(8);
  for (int I = 0; I < N; ++I)
    Most = A[I] > Most ? A[I] : Most;
  return ripple_reducemax(1, Most);
}

/// The sum has nothing of the iterations after the one that leaves.
LOOP(sumAheadOfExit) {
  int Sum = 0;
  OVER(8);
  for (int I = 0; I < N; ++I) {
    Sum += A[I];
    if (B[I] > 17)
      break;
  }
  return ripple_reduceadd(1, Sum);
}

LOOP(storeOnBothWays) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    if (A[I] > 17) {
      Out[I] = A[I];
      break;
    }
    Out[I] = A[I];
  }
  return 0;
}

LOOP(declaredOutside) {
  int Best = 0, Pick = 0;
  OVER(8);
  for (int I = 0; I < N - 3; ++I) {
    int Most = -99;
    for (int J = 0; J < 4; ++J)
      if (A[I + J] > Most)
        Most = A[I + J], Best = J;
    switch (B[I] & 1) {
    case 0:
      Pick = 1;
      break;
    case 1:
      Pick = B[I];
    }
    Out[I] = Best + Pick;
  }
  return 0;
}

static int identity(void) { return 0; }

LOOP(startFromCall) {
  int Sum = identity();
  OVER(8);
  for (int I = 0; I < N; ++I)
    Sum += A[I];
  return ripple_reduceadd(1, Sum);
}

static size_t backwards(size_t K, size_t N) { return N - 1 - K; }

#ifdef SEQUENTIAL
LOOP(pointerForEachBlock) {
  for (int I = 0; I < N; ++I)
    Out[I] = A[I];
  return 0;
}

LOOP(startInEveryLane) {
  int Sum = 8 * 5;
  for (int I = 0; I < N; ++I)
    Sum += A[I];
  return Sum;
}

LOOP(loadedAhead) {
  for (size_t I = 0; N >= 8 && I < 4; ++I)
    Out[I] = A[backwards(I, 8)];
  return 0;
}
#else
LOOP(pointerForEachBlock) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    Out[ripple_id(BS, 0)] = A[I];
    Out += 8;
  }
  return 0;
}

LOOP(startInEveryLane) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  int Sum = ripple_broadcast(BS, 1, 5);
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I)
    Sum += A[I];
  return ripple_reduceadd(1, Sum);
}

LOOP(loadedAhead) {
  if (N < 8)
    return 0;
  size_t V = ripple_id(ripple_set_block_shape(0, 8), 0);
  int All = A[V];
  if (V < 4)
    Out[V] = ripple_shuffle(All, backwards);
  return 0;
}
#endif
