// The sum of 256 bytes may be any byte, though their count does not fit one.

// RUN: %run-everywhere %s --levels=2 --targets=x86,neon

#include "check.h"

#include <ripple.h>

KERNEL void meanWithTotal(const uint8_t *Terms, const uint8_t *In,
                          uint16_t *Out) {
  size_t Lane = ripple_id(ripple_set_block_shape(0, 256), 0);
  uint8_t Total = ripple_reduceadd(1, Terms[Lane]);
  Out[Lane] = (In[Lane] + Total) >> 1;
}

int main(void) {
  uint8_t Terms[256] = {[3] = 200}, In[256] = {250};
  uint16_t Out[256];
  meanWithTotal(Terms, In, Out);
  CHECK_INTS(Out, 225, 100);
}
