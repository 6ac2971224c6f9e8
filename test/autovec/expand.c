// A loop that takes the next element of a stream only in some iterations reads
// exactly what its source does. Where loads can be masked, it has no branch for
// each lane.

// RUN: %run-everywhere %s --levels=2 --targets=x86,neon,sve,sve256,sve512 %always
// RUN: %cc %{avx2} %always -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %cc %{sve256} %always -O2 -S -emit-llvm %s -o - | FileCheck %s

#include "check.h"

#include <stdbool.h>

#define POINTER Out[I] = Present[I] ? *In++ : 7
#define INDEX Out[I] = Present[I] ? In[Taken++] : 7
#define BRANCH                                                                 \
  Out[I] = 7;                                                                  \
  if (Present[I])                                                              \
  Out[I] = In[Taken], ++Taken

#define EXPAND(Name, Type, Step)                                               \
  KERNEL void Name(const bool *Present, const Type *restrict In,               \
                   Type *restrict Out, long N) {                               \
    [[maybe_unused]] long Taken = 0;                                           \
    for (long I = 0; I < N; ++I) {                                             \
      Step;                                                                    \
    }                                                                          \
  }                                                                            \
  __attribute__((optnone)) static void Name##Check(int N, int Percent) {       \
    bool *Present = GUARDED(bool, N);                                          \
    int Count = 0;                                                             \
    for (int I = 0; I < N; ++I)                                                \
      Count += Present[I] = randomInt(1, 100) <= Percent;                      \
    Type *In = GUARDED(Type, Count), *Out = GUARDED(Type, N);                  \
    for (int I = 0; I < Count; ++I)                                            \
      In[I] = randomInt(8, 100);                                               \
    Name(Present, In, Out, N);                                                 \
    for (int I = 0; I < N; ++I)                                                \
      CHECK(Out[I] == (Present[I] ? *In++ : 7));                               \
  }

// CHECK-LABEL: define {{.*}} @doubles(
// CHECK-NOT: expandload
// CHECK: @llvm.masked.load
// CHECK-NOT: expandload
// CHECK-LABEL: define {{.*}} @ints(
// CHECK-NOT: expandload
// CHECK: @llvm.masked.load
// CHECK-NOT: expandload
// CHECK-LABEL: define {{.*}} @floats(
EXPAND(doubles, double, POINTER)
EXPAND(ints, int, INDEX)
EXPAND(floats, float, BRANCH)
EXPAND(shorts, int16_t, POINTER)
EXPAND(bytes, int8_t, INDEX)

int main(void) {
  for (int N = 0; N < 400; N += N < 20 ? 1 : 13)
    for (int Percent = 0; Percent <= 100; Percent += 25) {
      doublesCheck(N, Percent);
      intsCheck(N, Percent);
      floatsCheck(N, Percent);
      shortsCheck(N, Percent);
      bytesCheck(N, Percent);
    }
}
