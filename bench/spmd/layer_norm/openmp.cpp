#include <cmath>

extern "C" void layer_norm(const float *In, const float *Gain,
                           const float *Bias, int Rows, int Length,
                           float *Out) {
  for (int Row = 0; Row < Rows; ++Row, In += Length, Out += Length) {
    float Sum = 0, Squares = 0;
#pragma omp simd reduction(+ : Sum)
    for (int I = 0; I < Length; ++I)
      Sum += In[I];
    float Mean = Sum / Length;
#pragma omp simd reduction(+ : Squares)
    for (int I = 0; I < Length; ++I)
      Squares += (In[I] - Mean) * (In[I] - Mean);
    float Scale = 1 / std::sqrt(Squares / Length + 1e-5f);
#pragma omp simd
    for (int I = 0; I < Length; ++I)
      Out[I] = (In[I] - Mean) * Scale * Gain[I] + Bias[I];
  }
}
