#include <algorithm>
#include <cmath>

extern "C" void softmax(const float *In, int Rows, int Length, float *Out) {
  for (int Row = 0; Row < Rows; ++Row, In += Length, Out += Length) {
    float Largest = -INFINITY, Sum = 0;
#pragma omp simd reduction(max : Largest)
    for (int I = 0; I < Length; ++I)
      Largest = std::max(Largest, In[I]);
#pragma omp simd reduction(+ : Sum)
    for (int I = 0; I < Length; ++I) {
      Out[I] = std::exp(In[I] - Largest);
      Sum += Out[I];
    }
    float Scale = 1 / Sum;
#pragma omp simd
    for (int I = 0; I < Length; ++I)
      Out[I] *= Scale;
  }
}
