// LLVM's own vectors widen what they have gathered or narrowed in an SVE
// register, and do so in one of NEON's.
// RUN: %run-everywhere %s --targets=sve256,sve512 --levels=2 -fno-supervectorize

#include "check.h"

KERNEL void lookUp(const uint8_t *Table, const long *Index,
                   uint16_t *restrict Out) {
#pragma clang loop vectorize_width(8) unroll(disable)
  for (int I = 0; I < 16; ++I)
    Out[I] = Table[Index[I]];
}

KERNEL void lowHalves(const long *In, float *restrict Out) {
#pragma clang loop vectorize_width(4) unroll(disable)
  for (int I = 0; I < 16; ++I)
    Out[I] = (uint16_t)In[I];
}

KERNEL void quotients(const long *In, uint16_t Divisor,
                      unsigned *restrict Out) {
#pragma clang loop vectorize_width(4) unroll(disable)
  for (int I = 0; I < 16; ++I)
    Out[I] = (uint16_t)In[I] / Divisor;
}

KERNEL void wholeParts(const double *In, unsigned *restrict Out) {
#pragma clang loop vectorize_width(4) unroll(disable)
  for (int I = 0; I < 16; ++I)
    Out[I] = (uint16_t)In[I];
}

__attribute__((optnone)) int main(void) {
  uint8_t Table[16];
  long Index[16], Long[16];
  double Real[16];
  for (int I = 0; I < 16; ++I) {
    Table[I] = randomInt(0, 255);
    Index[I] = randomInt(0, 15);
    Long[I] = randomInt(-1000000, 1000000);
    Real[I] = randomInt(0, 200000) / 4.0;
  }
  uint16_t Found[16];
  float Halves[16];
  unsigned Quotients[16], Wholes[16];
  lookUp(Table, Index, Found);
  lowHalves(Long, Halves);
  quotients(Long, 37, Quotients);
  wholeParts(Real, Wholes);
  for (int I = 0; I < 16; ++I) {
    CHECK_EQ(Found[I], Table[Index[I]]);
    CHECK(Halves[I] == (uint16_t)Long[I]);
    CHECK_EQ(Quotients[I], (uint16_t)Long[I] / 37);
    CHECK_EQ(Wholes[I], (uint16_t)Real[I]);
  }
}
