// Masks and narrow vectors on SVE and in streaming code, for each type and each number of
// lanes, whether that is a part of a register or several registers.
// RUN: %run-everywhere %s --targets=sve256,sme2 --levels=2 -std=c++17

#include "check.h"
#include <ripple.h>

/// Converts, computes in the new type, and stores under two kinds of mask.
template <typename To, typename From>
static void step(const From *In, To *Out, size_t I) {
  auto Value = static_cast<To>(In[I]);
  To Next = Value > 9 ? static_cast<To>(Value / Out[I]) : Value * Out[I];
  if (In[I] != 5 && Next < 60)
    Out[I] = Next - 1;
}

/// Takes single lanes out of a converted vector.
template <typename To, typename From>
static void lookUp(const From *In, To *Out, size_t I) {
  Out[I] += static_cast<To>(In[static_cast<long>(In[I])]);
}

template <unsigned Lanes, typename To, typename From>
KERNEL static void kernel(const From *In, To *Out, size_t N) {
  size_t V = ripple_id(ripple_set_block_shape(0, Lanes), 0);
  if (V < N)
    step(In, Out, V);
  if constexpr (sizeof(To) == 1 && sizeof(From) == 1)
    lookUp(In, Out, V);
}

template <unsigned Lanes, typename To, typename From> static void check() {
  const size_t Sizes[] = {Lanes - 3, Lanes};
  for (size_t N : Sizes) {
    From In[64];
    To Got[Lanes];
    To Want[Lanes];
    for (From &Each : In)
      Each = randomInt(0, 20);
    for (size_t I = 0; I < Lanes; ++I)
      Got[I] = Want[I] = 1 << randomInt(0, 3);
    kernel<Lanes>(In, Got, N);
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t I = 0; I < Lanes; ++I) {
      if (I < N)
        step(In, Want, I);
      if constexpr (sizeof(To) == 1 && sizeof(From) == 1)
        lookUp(In, Want, I);
      CHECK_EQ(Got[I], Want[I]);
    }
  }
}

template <typename To, typename... From> static void checkEach() {
  ((check<8, To, From>(), check<16, To, From>(), check<32, To, From>(),
    check<64, To, From>()),
   ...);
}

int main() {
  checkEach<int8_t, uint8_t, int64_t, float>();
  checkEach<uint16_t, int8_t, double>();
  checkEach<int32_t, uint8_t, _Float16>();
  checkEach<uint64_t, int16_t, float>();
  checkEach<_Float16, uint8_t, double>();
  checkEach<float, int16_t, _Float16>();
  checkEach<double, int8_t, float>();
}
