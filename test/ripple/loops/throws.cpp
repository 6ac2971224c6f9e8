// Of two iterations that leave, by whatever means, the earlier wins.
// RUN: %run-everywhere --like-sequential %s --targets=sse2,avx512,neon,sme

#include "loops.h"

#include <cmath>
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

static int Calls;
static void fail(int At) { throw At; }
static void countAndFail(int At) {
  ++Calls;
  fail(At);
}
static int root(int X) {
  if (X < -14)
    throw X;
  return static_cast<int>(std::sqrt(static_cast<float>(X + 14)));
}
static int digits(int X) {
  if (X < -14)
    throw X;
  return snprintf(nullptr, 0, "%d", X);
}
static void put(int &To, int X) {
  if (X > 17)
    throw X;
  To = X;
}
static void putNegated(int &To, int X) { put(To, -X); }

#define CATCHING(Name, ...)                                                    \
  LOOP(Name) {                                                                 \
    try {                                                                      \
      OVER(8);                                                                 \
      for (int I = 0; I < N; ++I) {                                            \
        __VA_ARGS__                                                            \
      }                                                                        \
    } catch (int Thrown) {                                                     \
      return 1000 + Thrown;                                                    \
    }                                                                          \
    return -1;                                                                 \
  }

// None of these helpers says `[[noreturn]]`.
CATCHING(alwaysThrows, if (A[I] > 14) fail(I); if (B[I] > 14) return I;)
CATCHING(throwsInTheEnd, if (A[I] > 14) countAndFail(I);
         if (B[I] > 14) return I; Out[I] = I;)

// These test an argument, and then have an effect.
CATCHING(setsErrno, if (root(A[I]) + B[I] > 18) return I;)
CATCHING(callsLibrary, if (digits(A[I]) + B[I] > 16) return I;)
CATCHING(stores, put(Out[I], A[I]);)
CATCHING(storesTwice, int X; int Y; put(X, A[I]); putNegated(Y, B[I]);
         if (X == Y) return I; Out[I] = X + Y;)

LOOP(checkWithinUpdate) {
  std::vector<int> Weights(41, 3);
  int Bins[4] = {};
  OVER(8);
  for (int I = 0; I < N; ++I)
    Bins[A[I] & 3] = Bins[A[I] & 3] + Weights.at(B[I] + 20);
  return Bins[0] + 1000 * Bins[1];
}

LOOP(exitWithinUpdate) {
  int Bins[4] = {};
  OVER(8);
  for (int I = 0; I < N; ++I) {
    int Next = Bins[A[I] & 3] + 1;
    if (B[I] > 18)
      break;
    Bins[A[I] & 3] = Next;
  }
  return Bins[0] + 1000 * Bins[1];
}

/// Whether it throws depends on the calls before it.
static void expect(int &Next, int I) {
  if (I != Next)
    throw I;
  ++Next;
}

LOOP(testsWhatItChanges) {
  static int Next;
  Next = 0;
  OVER(8);
  for (int I = 0; I < N; ++I)
    expect(Next, I);
  return Next;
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
