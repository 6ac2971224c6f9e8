// Streaming code spreads the bits of a mask across a vector.
// RUN: %run-everywhere %s --targets=streaming,sme --levels=2

#include "check.h"

typedef short Shorts __attribute__((ext_vector_type(8)));
typedef _Bool Mask __attribute__((ext_vector_type(8)));
typedef uint8_t Bytes __attribute__((ext_vector_type(4)));

KERNEL void spread(const Shorts *In, Bytes *Out) {
  Bytes Bits = __builtin_bit_cast(uint8_t, __builtin_convertvector(*In, Mask));
  *Out = Bits >> (Bytes){2, 3, 4, 5} & 1;
}

__attribute__((optnone)) int main(void) {
  for (int Bits = 0; Bits < 256; ++Bits) {
    Shorts In;
    for (int I = 0; I < 8; ++I)
      In[I] = Bits >> I & 1;
    Bytes Out;
    spread(&In, &Out);
    for (int I = 0; I < 4; ++I)
      CHECK_EQ(Out[I], In[I + 2]);
  }
}
