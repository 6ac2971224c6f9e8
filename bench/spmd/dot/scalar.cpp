#include <cstdint>

extern "C" void dot(const uint8_t *X, const int8_t *Weights, int Rows, int N,
                    int *Out) {
  for (int Row = 0; Row < Rows; ++Row, Weights += N) {
    int Sum = 0;
    for (int I = 0; I < N; ++I)
      Sum += X[I] * Weights[I];
    Out[Row] = Sum;
  }
}
