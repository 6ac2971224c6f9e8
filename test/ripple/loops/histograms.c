// An update counts in every lane, even where lanes pick the same element.
// RUN: %run-everywhere --like-sequential %s -Werror
// RUN: %run-everywhere --like-sequential %s -Werror -g --targets=avx2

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
