// A search reads nothing that a checked heap objects to: not Valgrind's, and not
// one with Arm's memory tags. Each array ends with the element that ends the
// search, and starts at every offset from an aligned address.

// RUN: %run-everywhere %s --levels=2 %always
// RUN: %cc %{avx2} -O2 %always -Rpass=supervectorize -c %s -o %t.o 2>&1 | FileCheck %s

// DEFINE: %{flags} =
// DEFINE: %{valgrind} = %cc -O2 %{flags} %s -o %t && \
// DEFINE:   valgrind -q --error-exitcode=1 %t
// REDEFINE: %{flags} = %{sse2}
// RUN: %if runs-sse2 %{ %{valgrind} %}
// REDEFINE: %{flags} = %{sse2} %always
// RUN: %if runs-sse2 %{ %{valgrind} %}
// REDEFINE: %{flags} = %{avx2}
// RUN: %if runs-avx2 %{ %{valgrind} %}
// REDEFINE: %{flags} = %{avx2} %always
// RUN: %if runs-avx2 %{ %{valgrind} %}

// DEFINE: %{tagged} = %cc -O2 %always -static -fuse-ld=lld %{flags} %s -o %t && \
// DEFINE:   env GLIBC_TUNABLES=glibc.mem.tagging=3 %qemu -cpu max,sve-default-vector-length=64 %t
// REDEFINE: %{flags} = %{neon}
// RUN: %if recent-qemu %{ %{tagged} %}
// REDEFINE: %{flags} = %{sve}
// RUN: %if recent-qemu %{ %{tagged} %}
// REDEFINE: %{flags} = %{sve512}
// RUN: %if recent-qemu %{ %{tagged} %}

#include "check.h"

KERNEL long span(const unsigned char *Text) {
  long I = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  while (Text[I] > ' ' && Text[I] != ',')
    ++I;
  return I;
}

KERNEL const int *find(const int *At, const int *End, int Wanted) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (; At != End; ++At)
    if (*At == Wanted)
      break;
  return At;
}

KERNEL long findBackwards(const short *Last) {
  long I = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  while (Last[I] >= 0)
    --I;
  return -I;
}

KERNEL size_t matchLength(const char *A, const char *B, size_t Limit) {
  size_t I = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  while (I < Limit && A[I] == B[I])
    ++I;
  return I;
}

KERNEL long firstBelow(const double *A, const double *B) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (long I = 0;; ++I)
    if (A[I] < B[I])
      return I;
}

KERNEL long mismatchBackwards(const int *A, const int *B) {
  long I = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  while (A[I] == B[I])
    --I;
  return -I;
}

KERNEL long mixedSizes(const char *A, const int *B) {
  long I = 0;
  while (A[I] == B[I])
    ++I;
  return I;
}

/// B is not read in the iteration that leaves by the first exit.
KERNEL long twoExits(const int *A, const int *B) {
  for (long I = 0;; ++I) {
    if (A[I] == 0)
      return I;
    if (B[I] == 0)
      return -I;
  }
}

KERNEL int sumUntilNegative(const int *A) {
  int Sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (; *A >= 0; ++A)
    Sum += *A;
  return Sum;
}

static void *Blocks[16];
static int NumBlocks;

/// Length times Usual and then Last, or the reverse for a Step of -1. Skip
/// elements come before them in the block, and Slack after, all uninitialized.
#define RUN(Type, Length, Usual, Last, Step, Skip, Slack)                      \
  ({                                                                           \
    Type *Block_ = malloc(sizeof(Type) * ((Skip) + (Length) + 1 + (Slack)));   \
    Blocks[NumBlocks++] = Block_;                                              \
    Type *First_ = Block_ + ((Step) > 0 ? (Skip) : (Slack) + (Length));        \
    for (int I_ = 0; I_ <= (Length); ++I_)                                     \
      First_[I_ * (Step)] = I_ < (Length) ? (Usual) : (Last);                  \
    First_;                                                                    \
  })

static void check(int N, int SkipA, int SkipB, int Slack) {
#define FIRST(Type, Usual, Last, Step)                                         \
  RUN(Type, N, Usual, Last, Step, SkipA, Slack)
#define SECOND(Type, Usual, Last, Step)                                        \
  RUN(Type, N, Usual, Last, Step, SkipB, Slack)
  CHECK_EQ(span(FIRST(unsigned char, 'a', ',', 1)), N);
  int *Ints = FIRST(int, 1, -1, 1);
  CHECK_EQ(find(Ints, Ints + 1000, -1) - Ints, N);
  CHECK_EQ(find(Ints, Ints + N + 1, 2) - Ints, N + 1);
  CHECK_EQ(sumUntilNegative(Ints), N);
  CHECK_EQ(findBackwards(FIRST(short, 1, -1, -1)), N);
  char *Left = FIRST(char, 1, 2, 1), *Right = SECOND(char, 1, 3, 1);
  CHECK_EQ(matchLength(Left, Right, SIZE_MAX), N);
  CHECK_EQ(matchLength(Left, Right, N), N);
  CHECK_EQ(mixedSizes(Right, Ints), N);
  CHECK_EQ(firstBelow(FIRST(double, 2, 0, 1), SECOND(double, 1, 1, 1)), N);
  CHECK_EQ(mismatchBackwards(FIRST(int, 1, 2, -1), SECOND(int, 1, 3, -1)), N);
  CHECK_EQ(twoExits(FIRST(int, 1, 1, 1), SECOND(int, 1, 0, 1)), -N);
  if (N)
    CHECK_EQ(twoExits(FIRST(int, 1, 0, 1), RUN(int, N - 1, 1, 1, 1, SkipB, 0)),
             N);
  while (NumBlocks)
    free(Blocks[--NumBlocks]);
}

int main(void) {
  for (int N = 0; N < 200; ++N)
    for (int Trial = 0; Trial < 8; ++Trial)
      check(N, randomInt(0, 64), randomInt(0, 64),
            Trial % 4 ? 0 : randomInt(1, 40));
}
