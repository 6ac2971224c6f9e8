// A masked access to elements that are not aligned is one of bytes.
// RUN: %run-everywhere %s --targets=rvv,rvv256
// RUN: %cc %{rvv} -O2 -fno-length-versions -I %root/test/support -S %s -o - \
// RUN:   | FileCheck %s

#include "check.h"
#include <ripple.h>

#define COPY_CHOSEN(Name, Element)                                             \
  typedef Element __attribute__((aligned(1))) Loose##Name;                     \
  KERNEL void copy##Name(Loose##Name *To, const Loose##Name *From,             \
                         const char *Chosen, int N) {                          \
    ripple_block_t Block = ripple_set_block_shape(0, 8);                       \
    ripple_parallel(Block, 0);                                                 \
    for (int I = 0; I < N; ++I)                                                \
      if (Chosen[I])                                                           \
        To[I] = From[I];                                                       \
  }

// CHECK-LABEL: copyFloats:
// CHECK:       vle8.v {{.*}}, v0.t
// CHECK:       vse8.v {{.*}}, v0.t
// CHECK-NOT:   cond.store
// CHECK:       .Lfunc_end
COPY_CHOSEN(Floats, float)
COPY_CHOSEN(Shorts, short)
COPY_CHOSEN(Pointers, void *)

#define TRY(Name, N)                                                           \
  do {                                                                         \
    int Size = sizeof(Loose##Name), Bytes = (N) * Size;                        \
    char *To = GUARDED(char, Bytes + 1), *From = GUARDED(char, Bytes + 1);     \
    char *Chosen = GUARDED(char, N);                                           \
    for (int I = 0; I < Bytes; ++I) {                                          \
      To[I] = 0;                                                               \
      From[I] = randomInt(1, 99);                                              \
      Chosen[I / Size] = randomInt(0, 1);                                      \
    }                                                                          \
    copy##Name((void *)To, (void *)From, Chosen, N);                           \
    for (int I = 0; I < Bytes; ++I)                                            \
      CHECK_EQ(To[I], Chosen[I / Size] ? From[I] : 0);                         \
  } while (0)

int main(void) {
  for (int N = 0; N < 30; ++N) {
    TRY(Floats, N);
    TRY(Shorts, N);
    TRY(Pointers, N);
  }
}
