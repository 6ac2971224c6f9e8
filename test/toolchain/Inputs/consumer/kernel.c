#include <ripple.h>

/// In lanes, lane 1 adds every eighth number. In sequence it would add all.
int laneSum(const int *In, int N) {
  ripple_block_t Block = ripple_set_block_shape(0, 8);
  int Sum = 0;
#pragma ripple parallel Block(Block) Dims(0)
  for (int I = 0; I < N; ++I)
    Sum += In[I];
  return ripple_slice(Sum, 1);
}
