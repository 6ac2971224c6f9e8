/// \file
/// The data that workloads run on, and the hash of their results.

#ifndef LANEWISE_BENCH_LIBRARIES_INPUTS_H
#define LANEWISE_BENCH_LIBRARIES_INPUTS_H

#include "workloads.h"

#include <algorithm>
#include <random>
#include <string>
#include <vector>

constexpr int Side = 128, Channels = 4;

inline size_t hash(const void *Bytes, size_t Size) {
  return std::hash<std::string_view>()({(const char *)Bytes, Size});
}
template <typename Array> size_t hash(const Array &A) {
  return hash(A.data(), A.size() * sizeof *A.data());
}

inline const std::vector<unsigned> Numbers = [] {
  std::vector<unsigned> Random(Side * Side);
  std::generate(Random.begin(), Random.end(), std::mt19937());
  return Random;
}();

/// Gradients with a little noise.
inline const std::vector<unsigned char> Image = [] {
  std::vector<unsigned char> Bytes(Side * Side * Channels);
  for (size_t I = 0; I < Bytes.size(); ++I)
    Bytes[I] = I / Channels % Side * (I % Channels) + I / 1024 +
               Numbers[I / Channels] % 4;
  return Bytes;
}();

/// Lines of numbers, in decimal and in hexadecimal.
inline const std::string Text = [] {
  std::string Lines;
  char Line[80];
  for (int I = 0; I < 2000; ++I)
    Lines.append(Line, snprintf(Line, sizeof Line, "%-8d %#x %.3f %g\n", I,
                                Numbers[I], Numbers[I] / 7.0, 1.0 / ~I));
  return Lines;
}();

#endif
