#include <hwy/highway.h>

namespace hn = hwy::HWY_NAMESPACE;

// Requires a vector's worth of pixels, as the last vector overlaps the others.
extern "C" void blend(const uint8_t *Top, const uint8_t *Under, int N,
                      uint8_t *Out) {
  hn::ScalableTag<uint8_t> D8;
  hn::ScalableTag<uint16_t> D16;
  // The pixels stay interleaved, and each short gets its pixel's alpha.
  auto Spread = hn::Dup128VecFromValues(D8, 3, 128, 3, 128, 7, 128, 7, 128, 11,
                                        128, 11, 128, 15, 128, 15, 128);
  auto Mix = [&](auto T, auto U, auto Alpha) {
    auto Sum = hn::MulAdd(T, Alpha, hn::Set(D16, 128));
    Sum = hn::MulAdd(U, hn::Xor(Alpha, hn::Set(D16, 255)), Sum);
    return hn::BitCast(D8, hn::MulHigh(Sum, hn::Set(D16, 257)));
  };
  auto Blend = [&](size_t I) {
    auto T = hn::LoadU(D8, Top + I), U = hn::LoadU(D8, Under + I);
    auto Alpha = hn::BitCast(D16, hn::TableLookupBytesOr0(T, Spread));
    auto Even =
        Mix(hn::PromoteEvenTo(D16, T), hn::PromoteEvenTo(D16, U), Alpha);
    auto Odd = Mix(hn::PromoteOddTo(D16, T), hn::PromoteOddTo(D16, U), Alpha);
    hn::StoreU(hn::InterleaveEven(D8, Even, Odd), D8, Out + I);
  };
  size_t Last = 4 * N - hn::Lanes(D8);
  for (size_t I = 0; I < Last; I += hn::Lanes(D8))
    Blend(I);
  Blend(Last);
}
