#include <cmath>
#include <ripple.h>

extern "C" void layer_norm(const float *In, const float *Gain,
                           const float *Bias, int Rows, int Length,
                           float *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, LANES);
  for (int Row = 0; Row < Rows; ++Row, In += Length, Out += Length) {
    float Sum = 0, Squares = 0;
    ripple_parallel(Block, 0);
    for (int I = 0; I < Length; ++I)
      Sum += In[I];
    float Mean = ripple_reduceadd(1, Sum) / Length;
    ripple_parallel(Block, 0);
    for (int I = 0; I < Length; ++I)
      Squares += (In[I] - Mean) * (In[I] - Mean);
    float Scale = 1 / std::sqrt(ripple_reduceadd(1, Squares) / Length + 1e-5f);
    ripple_parallel(Block, 0);
    for (int I = 0; I < Length; ++I)
      Out[I] = (In[I] - Mean) * Scale * Gain[I] + Bias[I];
  }
}
