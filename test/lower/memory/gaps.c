// A load of one field that also reads the fields between says nothing of its
// type. Otherwise it could pass a store to those, and then serve as their load.

// RUN: %run-everywhere --targets=all,nosve --levels=2 %s
// RUN: %cc %{avx2} -O2 -I %S/../../support -S -emit-llvm %s -o - | FileCheck %s

#include "check.h"
#include <ripple.h>

typedef struct {
  uint8_t Red, Green, Blue;
} Pixel;

// CHECK-LABEL: define {{.*}} @greenOf(
// CHECK:       load <{{[0-9]+}} x i8>, ptr %{{[0-9]+}}, align 1{{$}}
// CHECK:       store <16 x i8> {{.*}} !tbaa
KERNEL void greenOf(const Pixel *In, uint8_t *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 16), 0);
  Out[V] = In[V].Green;
}

#define MIX                                                                    \
  for (unsigned I = 0; I < N; ++I) {                                           \
    Out[I].Blue = (In[I].Green + Out[I].Blue) / 2;                             \
    Out[I].Green = (In[I].Red + Out[I].Green) / 2;                             \
    Out[I].Red = (In[I].Blue + Out[I].Red) / 2;                                \
  }

KERNEL static void mix(const Pixel *In, Pixel *Out, unsigned N) {
  ripple_block_t Block = ripple_set_block_shape(0, 4);
  ripple_parallel(Block, 0);
  MIX
}

__attribute__((optnone)) static void mixSingly(const Pixel *In, Pixel *Out,
                                               unsigned N) {
  MIX
}

int main(void) {
  for (unsigned N = 1; N < 14; ++N) {
    Pixel *Got = GUARDED(Pixel, N), *Wanted = GUARDED(Pixel, N);
    for (unsigned I = 0; I < N; ++I)
      Got[I] = Wanted[I] = (Pixel){randomBits(), randomBits(), randomBits()};
    mix(Got, Got, N);
    mixSingly(Wanted, Wanted, N);
    CHECK_ARRAY_EQ((uint8_t *)Got, (uint8_t *)Wanted, 3 * N);
  }
}
