#include <hwy/highway.h>

namespace hn = hwy::HWY_NAMESPACE;

extern "C" int filter(const int16_t *In, int N, int16_t Least, int16_t *Out) {
  // With AVX2, a whole vector takes a slow way through the stack.
  hn::CappedTag<int16_t, HWY_TARGET == HWY_AVX2 ? 8 : 128> D;
  size_t I = 0, Kept = 0;
  for (; I + hn::Lanes(D) <= size_t(N); I += hn::Lanes(D)) {
    auto V = hn::LoadU(D, In + I);
    Kept += hn::CompressStore(V, hn::Gt(V, hn::Set(D, Least)), D, Out + Kept);
  }
  auto V = hn::LoadN(D, In + I, N - I);
  auto Keep = hn::And(hn::FirstN(D, N - I), hn::Gt(V, hn::Set(D, Least)));
  return Kept + hn::CompressBlendedStore(V, Keep, D, Out + Kept);
}
