/// \file
/// Prints the largest errors of the math that the kernels use, in Ripple and in
/// ISPC, over every 257th float of magnitude 2^-20 to 80.

#include "nbody/gravity.h"

#include <bit>
#include <cmath>
#include <cstdio>
#include <ripple.h>
#include <vector>

extern "C" void withISPC(const float *In, int Count, float *Out);

static void withRipple(const float *In, int Count, float *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, 32);
  ripple_parallel(Block, 0);
  for (int I = 0; I < Count; ++I) {
    Out[I] = std::exp(In[I]);
    Out[Count + I] = std::log(std::abs(In[I]));
    Out[2 * Count + I] = inverseRoot(std::abs(In[I]));
  }
}

static void report(const char *Language, decltype(withISPC) Run,
                   const std::vector<float> &In) {
  std::vector<float> Out(3 * In.size());
  Run(In.data(), In.size(), Out.data());
  double Worst[3] = {};
  for (size_t I = 0; I < In.size(); ++I) {
    double X = In[I];
    double Exact[] = {std::exp(X), std::log(std::abs(X)),
                      1 / std::sqrt(std::abs(X))};
    for (int K = 0; K < 3; ++K)
      if (Exact[K] != 0)
        Worst[K] = std::fmax(
            Worst[K], std::ldexp(std::abs(Out[K * In.size() + I] - Exact[K]),
                                 23 - std::ilogb(Exact[K])));
  }
  std::printf("  %-8s exp %.1f, log %.1f, inverse square root %.1f\n", Language,
              Worst[0], Worst[1], Worst[2]);
}

int main() {
  std::vector<float> In;
  for (float X = 0x1p-20; X < 80;
       X = std::bit_cast<float>(std::bit_cast<int>(X) + 257))
    In.insert(In.end(), {X, -X});
  report("Ripple", withRipple, In);
  report("ISPC", withISPC, In);
}
