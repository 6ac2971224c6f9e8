// Whole structs, which the ABI and memcpy move as integers of other sizes than
// their members: i24 for three bytes, or i64 and i32 for three ints.
// RUN: %run-everywhere --levels=2 --targets=sse2,avx512,neon,sve256 %s
// RUN: %run-everywhere --levels=0 --targets=avx2 %s
// RUN: %cc %{avx512} -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %cc %{neon} -O2 -S -emit-llvm -Rpass-missed=ripple %s -o %t.ll 2>&1 \
// RUN:   | not grep gather

// CHECK-NOT: {{x i24>|x i40>|x i48>|masked.gather|masked.scatter}}

#include "check.h"
#include <ripple.h>

#define RECORD(Name, T, Count)                                                 \
  typedef struct {                                                             \
    T At[Count];                                                               \
  } Name;                                                                      \
  static Name turn##Name(Name X) {                                             \
    X.At[0] += X.At[Count - 1];                                                \
    X.At[Count - 1] = X.At[1];                                                 \
    return X;                                                                  \
  }                                                                            \
  KERNEL static void move##Name(Name *restrict A, Name *restrict B, int N) {   \
    ripple_block_t Block = ripple_set_block_shape(0, 16);                      \
    ripple_parallel(Block, 0);                                                 \
    for (int I = 0; I < N; ++I) {                                              \
      B[I] = A[I];                                                             \
      A[I] = turn##Name(A[I]);                                                 \
    }                                                                          \
  }                                                                            \
  __attribute__((optnone)) static void test##Name(int N) {                     \
    Name *A = GUARDED(Name, N), *B = GUARDED(Name, N), Old[40];                \
    for (int I = 0; I < N; ++I)                                                \
      for (int K = 0; K < Count; ++K)                                          \
        Old[I].At[K] = A[I].At[K] = randomInt(-60, 60);                        \
    move##Name(A, B, N);                                                       \
    for (int I = 0; I < N; ++I) {                                              \
      Name Turned = turn##Name(Old[I]);                                        \
      CHECK_ARRAY_EQ(A[I].At, Turned.At, Count);                               \
      CHECK_ARRAY_EQ(B[I].At, Old[I].At, Count);                               \
    }                                                                          \
  }

RECORD(Bytes, int8_t, 3)
RECORD(FiveBytes, uint8_t, 5)
RECORD(Shorts, short, 3)
RECORD(Ints, int, 3)
RECORD(Floats, float, 3)

int main(void) {
  for (int N = 0; N < 40; N += 3) {
    testBytes(N);
    testFiveBytes(N);
    testShorts(N);
    testInts(N);
    testFloats(N);
  }
}
