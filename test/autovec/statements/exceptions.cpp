// Stores stay on their side of a call that throws, and those after it are
// packed in a function with landing pads and debug information.
//
// RUN: %run-everywhere %s --levels=2 --targets=avx2,neon -g %always
// RUN: %cxx %{avx512} -O2 -c %s -o %t.o -Rpass=supervectorize 2>&1 \
// RUN:   | FileCheck %s

#include "check.h"

__attribute__((noinline)) static void refuse(int Value) {
  if (Value == 3)
    throw Value;
}

__attribute__((noinline)) void fill(int *__restrict Out, const int *In) {
  try {
#pragma unroll
    for (int I = 0; I < 4; ++I) {
      refuse(In[I]);
      if (In[I] > 0)
        Out[I] = In[I];
    }
  } catch (int) {
    Out[8] = 1;
  }
#pragma unroll
  for (int I = 4; I < 8; ++I)
    if (In[I] > 0)
      // CHECK: :[[@LINE+1]]:{{.*}} packed 4 stores
      Out[I] = In[I];
}

int main() {
  static volatile int Three = 3;
  const int In[] = {1, 2, Three, 4, 5, -6, 7, 8};
  const int Want[] = {1, 2, 0, 0, 5, 0, 7, 8, 1};
  int *Out = GUARDED(int, 9);
  fill(Out, In);
  CHECK_ARRAY_EQ(Out, Want, 9);
}
