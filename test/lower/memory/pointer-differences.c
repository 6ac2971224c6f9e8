// Pointers that vary by lane, and point into one array, may be subtracted and
// compared.
// RUN: %run-everywhere --like-sequential %s

#include "loops.h"

LOOP(subtracted) {
  const int *Middle = A + N / 2;
  OVER(8);
  for (const int *At = Middle; At != A + N; ++At)
    Out[At - A] = (int)(At - (A + (*At + 20) % N));
  return Middle - A;
}

LOOP(compared) {
  const int *Middle = A + N / 2;
  OVER(8);
  for (int I = 0; I < N / 2; ++I)
    Out[I] = Middle + I < A + (B[I] + 20) % N ? *Middle : I;
  return 0;
}

/// The pointers are plain addresses only once the inner loop is unrolled.
LOOP(advancedInLoop) {
  const int *Middle = A + N / 2;
  OVER(8);
  for (int I = 0; I < N / 4; ++I) {
    const int *Ahead = Middle + I;
    const int *Behind = A + (B[I] + 20) % (N / 2);
    for (int Step = 0; Step < N / 4 && Step < 1; ++Step) {
      ++Ahead;
      Behind += *Middle & 1;
    }
    Out[I] = (int)(Ahead - Behind) + (Ahead >= Behind);
  }
  return 0;
}
