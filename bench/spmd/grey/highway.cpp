#include <hwy/highway.h>

namespace hn = hwy::HWY_NAMESPACE;

// Requires a vector's worth of pixels, as the last vector overlaps the others.
extern "C" void grey(const uint8_t *RGB, int N, uint8_t *Out) {
  hn::ScalableTag<uint8_t> D8;
  hn::ScalableTag<uint16_t> D16;
  auto Weigh = [&](auto R, auto G, auto B) {
    auto Sum = hn::MulAdd(R, hn::Set(D16, 77), hn::Set(D16, 128));
    Sum = hn::MulAdd(G, hn::Set(D16, 150), Sum);
    return hn::BitCast(D8, hn::MulAdd(B, hn::Set(D16, 29), Sum));
  };
  auto Convert = [&](size_t I) {
    hn::Vec<decltype(D8)> R, G, B;
    hn::LoadInterleaved3(D8, RGB + 3 * I, R, G, B);
    auto Even = Weigh(hn::PromoteEvenTo(D16, R), hn::PromoteEvenTo(D16, G),
                      hn::PromoteEvenTo(D16, B));
    auto Odd = Weigh(hn::PromoteOddTo(D16, R), hn::PromoteOddTo(D16, G),
                     hn::PromoteOddTo(D16, B));
    hn::StoreU(hn::InterleaveOdd(D8, Even, Odd), D8, Out + I);
  };
  size_t Last = N - hn::Lanes(D8);
  for (size_t I = 0; I < Last; I += hn::Lanes(D8))
    Convert(I);
  Convert(Last);
}
