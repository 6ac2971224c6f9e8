// An update counts in every lane, even where lanes pick the same element.
// RUN: %run-everywhere --like-sequential %s -Werror
// RUN: %run-everywhere --like-sequential %s -Werror -g --targets=avx2

// An update that no two lanes share gets no test.
// RUN: %cc %{avx2} -O2 -Rpass-missed=ripple -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='.c:9{{[0-9][0-9]:.*}} may share'
// CHECK: remark: this update, where lanes may share an element,

#include "loops.h"

LOOP(increment) {
  OVER(8);
  for (int I = 0; I < N; ++I)
    ++Out[(A[I] + 20) % N];
  return 0;
}

LOOP(weighted) {
  OVER(16);
  for (int I = 0; I < N; ++I)
    if (B[I] > 0)
      Out[(A[I] & 3) % N] += B[I];
  return 0;
}

LOOP(spelledOut) {
  OVER(5);
  for (int I = 0; I < N; ++I) {
    int Bin = (A[I] & 7) % N;
    int Old = Out[Bin];
    Out[Bin] = (Old * 3 + B[I]) % 1000;
  }
  return 0;
}

LOOP(greatest) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    int *Bin = Out + (A[I] & 7) % N;
    if (B[I] > *Bin)
      *Bin = B[I];
  }
  return 0;
}

LOOP(byCounter) {
  OVER(8);
  for (int I = 0; I < N; ++I)
    Out[I / 3] += A[I];
  return 0;
}

LOOP(twoUpdates) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    ++Out[(A[I] + 20) % N];
    --Out[(B[I] + 20) % N];
  }
  return 0;
}

LOOP(countingSort) {
  int Next[5] = {0};
  for (int I = 0; I < N; ++I)
    for (int Later = (A[I] & 3) + 1; Later < 5; ++Later)
      ++Next[Later];
  int *Places = Next;
  OVER(8);
  for (int I = 0; I < N; ++I)
    Out[Places[A[I] & 3]++] = A[I];
  return 0;
}

LOOP(inFields) {
  static struct {
    short Count;
    double Total;
  } Bins[4];
  OVER(8);
  for (int I = 0; I < N; ++I) {
    ++Bins[A[I] & 3].Count;
    Bins[A[I] & 3].Total += B[I] / 7.0;
  }
  return Bins[1].Count + (long)(Bins[2].Total * 1e12);
}

LOOP(runningMean) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    int Bin = (A[I] & 3) % N;
    Out[Bin] += (100 * I - Out[Bin]) / 2;
  }
  return 0;
}

LOOP(bitFields) {
  static struct {
    unsigned Low : 8, High : 8;
  } Bins[4];
  OVER(8);
  for (int I = 0; I < N; ++I) {
    ++Bins[A[I] & 3].Low;
    Bins[A[I] & 3].High += 2;
  }
  return Bins[1].Low + 1000 * Bins[2].High;
}

LOOP(nearCounter) {
  OVER(8);
  for (int I = 1; I < N; ++I) {
    ++Out[I - (A[I] & 1)];
    Out[I - I % 4] += 100;
  }
  return 0;
}

LOOP(afterSearch) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    int At = I;
    while (At > 0 && A[At] > 0)
      --At;
    ++Out[At];
  }
  return 0;
}

LOOP(indexSpelledTwice) {
  OVER(8);
  for (int I = 0; I < N - 3; ++I)
    Out[A[I] < 0 ? 0 : A[I] & 3] = Out[A[I] < 0 ? 0 : A[I] & 3] + 1;
  return 0;
}

LOOP(readBack) {
  long Sum = 0;
  OVER(8);
  for (int I = 0; I < N; ++I) {
    int Bin = (A[I] & 3) % N;
    ++Out[Bin];
    Sum += I * Out[Bin];
  }
  return ripple_reduceadd(1, Sum);
}

LOOP(inInnerLoops) {
  OVER(8);
  for (int I = 0; I < N - 7; ++I) {
    int Bin = A[I] & 3, Total = Out[Bin];
    for (int J = 0; J < 3; ++J)
      Out[Bin] = Total += J;
  }
  ripple_parallel(BS, 0);
  for (int I = 0; I < N - 7; ++I)
    for (int J = 0; J < (B[I] & 3); ++J) {
      if (Out[(A[I] & 3) + J] > 60)
        break;
      ++Out[(A[I] & 3) + J];
    }
  return 0;
}

LOOP(convolution) {
  ripple_block_t BS = ripple_set_block_shape(0, 4, 4);
  ripple_parallel(BS, 1);
  for (int Y = 0; Y < N / 2; ++Y) {
    ripple_parallel(BS, 0);
    for (int X = 0; X < N / 2; ++X)
      Out[X + Y] += A[X] * B[Y];
  }
  return 0;
}

#ifndef SEQUENTIAL
#line 900
void apart(int (*Rows)[256], int *Flat, const unsigned char *A, int Stride) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  size_t V = ripple_id(BS, 0);
  ripple_parallel(BS, 0);
  for (int I = 0; I < 64; ++I) {
    ++Rows[V][A[I]];
    ++Flat[8 * A[I] + V];
    for (int J = 0; J < Stride; ++J)
      Flat[I * Stride + J] += J;
  }
}
#endif
