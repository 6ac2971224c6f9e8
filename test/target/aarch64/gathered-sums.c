// Gathered lanes are widened in pieces, which the back end must select.

// RUN: %run-everywhere %s --targets=sve256,sve512 --levels=2 %always

#include "check.h"

#define SUM(Name, Lane, Total)                                                 \
  KERNEL Total Name(const Lane *In, int Stride, int N) {                       \
    Total Sum = 0;                                                             \
    for (int I = 0; I < N; ++I) {                                              \
      Sum += In[I * Stride];                                                   \
      Sum += In[I * Stride + 3];                                               \
    }                                                                          \
    return Sum;                                                                \
  }

SUM(bytesTo64, uint8_t, long)
SUM(bytesTo32, uint8_t, int)
SUM(shortsTo64, uint16_t, long)

int main(void) {
  enum { Stride = 5 };
  for (int N = 0; N < 140; N += 23) {
    uint8_t *Bytes = GUARDED(uint8_t, Stride *N);
    uint16_t *Shorts = GUARDED(uint16_t, Stride *N);
    long Wanted = 0;
    for (int I = 0; I < Stride * N; ++I) {
      Shorts[I] = Bytes[I] = randomInt(0, 255);
      Wanted += I % Stride == 0 || I % Stride == 3 ? Bytes[I] : 0;
    }
    CHECK_EQ(bytesTo64(Bytes, Stride, N), Wanted);
    CHECK_EQ(bytesTo32(Bytes, Stride, N), Wanted);
    CHECK_EQ(shortsTo64(Shorts, Stride, N), Wanted);
  }
}
