// A loop keeps a small table in registers though it has only a pointer to it, and
// reads no more of the table than its source does.

// RUN: %run-everywhere %s --levels=2 --targets=x86,neon,sve256 %always
// RUN: %cc %{avx2} -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,X86
// RUN: %cc %{neon} -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,NEON

#include "check.h"

// CHECK-LABEL: nibbles:
// X86:         vpshufb
// NEON:        tbl
KERNEL void nibbles(uint8_t *Out, const uint8_t *In, const uint8_t *Table,
                    int N) {
  for (int I = 0; I < N; ++I)
    Out[I] = Table[In[I] & 15];
}

// CHECK-LABEL: bands:
// X86:         vpshufb
// NEON:        tbl
KERNEL void bands(uint8_t *Out, const uint8_t *In, const int8_t *Table, int N) {
  while (N-- > 0) {
    int Pixel = *In++;
    *Out++ = Pixel + Table[Pixel >> 3];
  }
}

int main(void) {
  enum { N = 333 };
  uint8_t *In = GUARDED(uint8_t, N);
  uint8_t *Out = GUARDED(uint8_t, N);
  // Only the entries from First to Last exist, at the end of a page or its start.
  for (int Trial = 0; Trial < 200; ++Trial) {
    int First = randomInt(0, 15), Last = randomInt(First, 15);
    int Count = Last - First + 1;
    uint8_t *Table =
        (Trial % 2 ? GUARDED(uint8_t, Count) : GUARDED_FRONT(uint8_t, Count)) -
        First;
    for (int I = First; I <= Last; ++I)
      Table[I] = randomBits();
    // The range grows as the loop goes on.
    for (int I = 0; I < N; ++I)
      In[I] = randomInt(Last - (I * Count / N), Last);
    nibbles(Out, In, Table, N);
    for (int I = 0; I < N; ++I) {
      CHECK_EQ(Out[I], Table[In[I]]);
      In[I] *= 8;
    }
    bands(Out, In, (const int8_t *)Table, N);
    for (int I = 0; I < N; ++I)
      CHECK_EQ(Out[I], (uint8_t)(In[I] + Table[In[I] / 8]));
  }
}
