#include <hwy/highway.h>

namespace hn = hwy::HWY_NAMESPACE;

extern "C" void dot(const uint8_t *X, const int8_t *Weights, int Rows, int N,
                    int *Out) {
  hn::ScalableTag<uint8_t> DU;
  hn::ScalableTag<int8_t> DI;
  hn::ScalableTag<int32_t> D32;
  const size_t Step = hn::Lanes(DU);
  for (int Row = 0; Row < Rows; ++Row, Weights += N) {
    auto Add = [&](size_t I, auto Sum) {
      return hn::SumOfMulQuadAccumulate(D32, hn::LoadU(DU, X + I),
                                        hn::LoadU(DI, Weights + I), Sum);
    };
    auto S0 = hn::Zero(D32), S1 = S0, S2 = S0, S3 = S0;
    size_t I = 0;
    for (; I + 4 * Step <= size_t(N); I += 4 * Step) {
      S0 = Add(I, S0);
      S1 = Add(I + Step, S1);
      S2 = Add(I + 2 * Step, S2);
      S3 = Add(I + 3 * Step, S3);
    }
    for (; I < size_t(N); I += Step)
      S0 = hn::SumOfMulQuadAccumulate(D32, hn::LoadN(DU, X + I, N - I),
                                      hn::LoadN(DI, Weights + I, N - I), S0);
    Out[Row] = hn::ReduceSum(D32, hn::Add(hn::Add(S0, S1), hn::Add(S2, S3)));
  }
}
