// Each of these converts whole, and still does what it should.
//
// RUN: %run-everywhere --targets=sse2,neon %s -fpssa-roundtrip
// RUN: %cxx -c -fpssa-roundtrip -Rpass=pssa -Rpass-missed=pssa %s -o %t.o \
// RUN:   2>&1 | FileCheck %s --implicit-check-not=because
// RUN: clang++ -O1 -I %root/test/support -c -emit-llvm %s -o %t.bc
// RUN: %opt -passes='pssa-shuffle<1>' %t.bc -o %t.bc
// RUN: clang++ %t.bc -o %t && %t
//
// Two compilations give the same bytes.
// RUN: %cxx -O2 -g -c -fpssa-roundtrip %s -o %t.1.o
// RUN: env MALLOC_PERTURB_=1 GLIBC_TUNABLES=glibc.malloc.tcache_count=0 \
// RUN:   %cxx -O2 -g -c -fpssa-roundtrip %s -o %t.2.o
// RUN: cmp %t.1.o %t.2.o

#include "check.h"

#include <cstdarg>

static unsigned Log;

struct Guard {
  ~Guard() { Log = 10 * Log + Digit; }
  unsigned Digit;
};

KERNEL static void raise(int What) {
  if (What == 1)
    throw 7;
  if (What == 2)
    throw "text";
}

// CHECK: constructs.cpp:[[@LINE+1]]:{{.*}} remark: converted '{{.*}}unwind
KERNEL static int unwind(int Last) {
  Guard Outer{9};
  for (int I = 0; I <= Last; ++I) {
    try {
      Guard Inner{unsigned(I + 1)};
      raise(I);
    } catch (int Thrown) {
      if (Last == 1)
        return Thrown;
    }
  }
  return 0;
}

#define STEP(Left)                                                             \
  case Left:                                                                   \
    Log += ++Steps

/// One loop with twelve entries.
KERNEL static int duff(int N) {
  int Steps = 0, Rounds = (N + 11) / 12;
  switch (N % 12) {
    do {
      STEP(0);
      STEP(11);
      STEP(10);
      STEP(9);
      STEP(8);
      STEP(7);
      STEP(6);
      STEP(5);
      STEP(4);
      STEP(3);
      STEP(2);
      STEP(1);
    } while (--Rounds > 0);
  }
  return Steps;
}

KERNEL static int sumOfArguments(int Count, ...) {
  va_list Arguments;
  va_start(Arguments, Count);
  int Sum = 0;
  while (Count--)
    Sum += va_arg(Arguments, int);
  va_end(Arguments);
  return Sum;
}

KERNEL static int stackArrays(int N) {
  int Sum = 0;
  for (int Size = 1;; ++Size) {
#pragma clang diagnostic ignored "-Wvla-cxx-extension"
    volatile int Array[Size];
    Array[Size - 1] = Size;
    if (Size > N)
      return Sum;
    __atomic_fetch_add(&Sum, Array[Size - 1], __ATOMIC_SEQ_CST);
  }
}

KERNEL static int countDown(int N, int Steps) {
  if (N == 0)
    return Steps;
  [[clang::musttail]] return countDown(N - 1, Steps + 1);
}

int main() {
  CHECK_EQ(unwind(1), 7);
  CHECK_EQ(Log, 129);
  try {
    Log = 0;
    unwind(3);
  } catch (const char *) {
    Log *= 10;
  }
  CHECK_EQ(Log, 12390);

  for (int N = 1; N < 30; ++N) {
    Log = 0;
    CHECK_EQ(duff(N), N);
    CHECK_EQ(Log, N * (N + 1) / 2);
    CHECK_EQ(stackArrays(N), N * (N + 1) / 2);
  }
  CHECK_EQ(sumOfArguments(3, 1, 20, 300), 321);
  CHECK_EQ(countDown(1000000, 0), 1000000);
}
