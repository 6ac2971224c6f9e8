#include <hwy/highway.h>

namespace hn = hwy::HWY_NAMESPACE;

// Requires rows of a vector or more, as the last vector overlaps the others.
extern "C" void blur(const uint8_t *In, int Width, int Height, uint8_t *Out) {
  hn::ScalableTag<uint8_t> D8;
  hn::ScalableTag<uint16_t> D16;
  auto Blur = [&](ptrdiff_t At) {
    auto Even = hn::Set(D16, 4), Odd = Even;
    for (int DY = -1; DY <= 1; ++DY) {
      auto Left = hn::LoadU(D8, In + At + DY * Width - 1);
      auto Right = hn::LoadU(D8, In + At + DY * Width + 1);
      auto Both =
          hn::Add(hn::PromoteOddTo(D16, Left), hn::PromoteEvenTo(D16, Right));
      Even = hn::Add(Even, hn::Add(Both, hn::PromoteEvenTo(D16, Left)));
      Odd = hn::Add(Odd, hn::Add(Both, hn::PromoteOddTo(D16, Right)));
    }
    auto Ninth = [&](auto Sum) {
      return hn::BitCast(D8, hn::MulHigh(Sum, hn::Set(D16, 7282)));
    };
    hn::StoreU(hn::InterleaveEven(D8, Ninth(Even), Ninth(Odd)), D8, Out + At);
  };
  for (ptrdiff_t Y = 1; Y < Height - 1; ++Y) {
    ptrdiff_t Last = (Y + 1) * Width - 1 - hn::Lanes(D8);
    for (ptrdiff_t At = Y * Width + 1; At < Last; At += hn::Lanes(D8))
      Blur(At);
    Blur(Last);
  }
}
