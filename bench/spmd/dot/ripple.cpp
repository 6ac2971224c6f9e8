#include <ripple.h>

extern "C" void dot(const uint8_t *X, const int8_t *Weights, int Rows, int N,
                    int *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, 4 * LANES);
  for (int Row = 0; Row < Rows; ++Row, Weights += N) {
    int Sum = 0;
    ripple_parallel(Block, 0);
    for (int I = 0; I < N; ++I)
      Sum += X[I] * Weights[I];
    Out[Row] = ripple_reduceadd(1, Sum);
  }
}
