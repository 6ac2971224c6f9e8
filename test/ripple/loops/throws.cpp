// Of two iterations that leave, by whatever means, the earlier wins.
// RUN: %run-everywhere --like-sequential %s --targets=sse2,avx512,neon,sme

#include "loops.h"

#include <csetjmp>
#include <stdexcept>
#include <vector>

LOOP(throwThenReturn) {
  try {
    OVER(8);
    for (int I = 0; I < N; ++I) {
      if (A[I] > 14)
        throw I;
      if (B[I] > 14)
        return I;
      Out[I] = A[I];
    }
  } catch (int At) {
    return 1000 + At;
  }
  return -1;
}

LOOP(twoThrows) {
  try {
    OVER(16);
    for (int I = 0; I < N; ++I) {
      if (A[I] > 14)
        throw std::range_error("A");
      if (B[I] > 14)
        throw std::domain_error("B");
      Out[I] = I;
    }
  } catch (const std::exception &Error) {
    return *Error.what();
  }
  return -1;
}

LOOP(checkedIndex) {
  std::vector<int> Table(35, 7);
  try {
    OVER(8);
    for (int I = 0; I < N; ++I) {
      int Entry = Table.at(A[I] + 20);
      if (B[I] > 14)
        return I;
      Out[I] = Entry;
    }
  } catch (const std::out_of_range &) {
    return 1000;
  }
  return -1;
}

static std::jmp_buf Escape;

KERNEL static long jumpThenBreak(const int *A, const int *B, int *Out, int N) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    if (A[I] > 14)
      std::longjmp(Escape, 1);
    if (B[I] > 14)
      return I;
    Out[I] = I;
  }
  return -1;
}

LOOP(jumps) {
  if (setjmp(Escape))
    return 1000;
  return jumpThenBreak(A, B, Out, N);
}

/// No iteration that the plain loop runs gets to the call.
LOOP(abortAfterExit) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    if (I == 5)
      abort();
    if (I == 3)
      return A[I];
  }
  return -1;
}

/// The objects of later iterations are destroyed as those left them.
LOOP(guardsAheadOfExit) {
  struct Commit {
    int *To;
    int Value = 0;
    ~Commit() {
      if (*To < 0 && Value)
        *To = Value;
    }
  };
  OVER(8);
  for (int I = 0; I < N; ++I) {
    Commit Later{Out + I};
    if (A[I] > 14)
      return I;
    Later.Value = 5;
  }
  return -1;
}
