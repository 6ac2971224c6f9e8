#include <algorithm>
#include <cmath>
#include <ripple.h>

extern "C" void softmax(const float *In, int Rows, int Length, float *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, LANES);
  for (int Row = 0; Row < Rows; ++Row, In += Length, Out += Length) {
    float Largest = -INFINITY, Sum = 0;
    ripple_parallel(Block, 0);
    for (int I = 0; I < Length; ++I)
      Largest = std::max(Largest, In[I]);
    Largest = ripple_reducemax(1, Largest);
    ripple_parallel(Block, 0);
    for (int I = 0; I < Length; ++I) {
      Out[I] = std::exp(In[I] - Largest);
      Sum += Out[I];
    }
    float Scale = 1 / ripple_reduceadd(1, Sum);
    ripple_parallel(Block, 0);
    for (int I = 0; I < Length; ++I)
      Out[I] *= Scale;
  }
}
