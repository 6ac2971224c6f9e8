// A narrow unsigned counter may step over its bound and wrap round.
// RUN: %run-everywhere --like-sequential %s --targets=sse2,avx512,neon,sve

#include "loops.h"

LOOP(notEqual) {
  long Sum = 0;
  OVER(8);
  for (uint8_t I = 0; I != (uint8_t)N; I += 3)
    Sum += I + 1000;
  return ripple_reduceadd(1, Sum);
}

LOOP(less) {
  long Sum = 0;
  OVER(8);
  for (uint8_t I = N; I < 250; I += 7)
    Sum += I + 1000;
  return ripple_reduceadd(1, Sum);
}

LOOP(atMost) {
  long Sum = 0;
  OVER(16);
  for (uint16_t I = N; I <= 65530; I += 1001)
    Sum += I + 1000;
  return ripple_reduceadd(1, Sum);
}

LOOP(downwards) {
  long Sum = 0;
  OVER(8);
  for (uint8_t I = N; I > 2; I -= 9)
    Sum += I + 1000;
  return ripple_reduceadd(1, Sum);
}

LOOP(wide) {
  long Sum = 0;
  OVER(4);
  for (unsigned I = N; I < 0xf0000000; I += 0x30000001)
    Sum += I + 1000L;
  return ripple_reduceadd(1, Sum);
}

LOOP(endless) {
  long Sum = 0;
  OVER(8);
  for (unsigned I = N; I >= 0; --I) {
    if (I == -9U)
      break;
    Sum += I;
  }
  return ripple_reduceadd(1, Sum);
}
