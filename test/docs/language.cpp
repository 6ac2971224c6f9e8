// Runs the C++ examples of docs/language.md.
// RUN: %listings extract %t %root/docs/language.md
// RUN: %run-everywhere %s --targets=avx2,neon -I %t

#include "check.h"

#include "listings.cpp.inc"

int main() {
  float Complex[16], Lengths[8];
  for (int I = 0; I < 16; ++I)
    Complex[I] = I / 2 * (I % 2 ? 3 : -4);
  magnitudes(Complex, Lengths);
  for (int I = 0; I < 8; ++I)
    CHECK_EQ(Lengths[I], 5 * I);

  std::vector<int> Values(37);
  for (int I = 0; I < 37; ++I)
    Values[I] = I;
  clamp_all(Values, 5, 34);
  for (int I = 0; I < 37; ++I)
    CHECK_EQ(Values[I], std::clamp(I, 5, 34));
}
