/// \file
/// A first kernel: the dot product, 32 lanes at a time.

#include <ripple.h>
#include <stdio.h>

float dot(const float *A, const float *B, int N) {
  ripple_block_t Block = ripple_set_block_shape(0, 32);
  float Sum = 0;
  ripple_parallel(Block, 0);
  for (int I = 0; I < N; ++I)
    Sum += A[I] * B[I];
  return ripple_reduceadd(1, Sum);
}

int main(void) {
  float Numbers[100];
  for (int I = 0; I < 100; ++I)
    Numbers[I] = I + 1;
  printf("The first 100 squares add up to %.0f\n", dot(Numbers, Numbers, 100));
}
