/// \file
/// The data of each everyday loop. It is random, and fits the first two levels
/// of cache.

#include "workloads.h"
#include "kernels.h"

namespace {

// It is no multiple of any vector's length.
constexpr int Some = 4099;

template <typename T>
std::vector<T> *container(int Low, int High, int Count = Some) {
  auto *All = new std::vector<T>(Count);
  std::generate(All->begin(), All->end(), [=] { return integer(Low, High); });
  track(All->data(), Count * sizeof(T));
  return All;
}

Image *image() { return new Image{std::move(*container<uint8_t>(0, 255))}; }

std::string *text() {
  auto *Bytes = container<char>(-128, 127);
  return new std::string(Bytes->begin(), Bytes->end());
}

template <typename T> std::complex<T> *complexes(size_t Count) {
  return reinterpret_cast<std::complex<T> *>(reals<T>(2 * Count, -1, 1));
}

double **rows(int Count, int Length) {
  auto **Starts = new double *[Count];
  double *All = reals<double>(Count * Length, 0, 1);
  for (int Row = 0; Row < Count; ++Row)
    Starts[Row] = All + Row * Length;
  return Starts;
}

WORKLOAD(brighten) { return Kernel::with(image(), 9); }
WORKLOAD(maskWith) { return Kernel::with(image(), image(), Some); }
WORKLOAD(addToCounters) {
  return Kernel::with(new Counters{integers(Some, 0, 99), Some}, 1);
}
WORKLOAD(lowestAt) { return Kernel::with(container<int>(-99999, 99999)); }
WORKLOAD(highest) { return Kernel::with(container<float>(-99999, 99999)); }
WORKLOAD(spread) { return Kernel::with(container<int>(-99999, 99999)); }
WORKLOAD(countLines) { return Kernel::with(text()); }
WORKLOAD(countCodePoints) { return Kernel::with(text()); }
WORKLOAD(replaceTabs) { return Kernel::with(text(), array<char>(Some)); }
WORKLOAD(firstMismatch) {
  return Kernel::with(container<int>(1, 1), container<int>(1, 1));
}
WORKLOAD(copyPositive) {
  // There are more than a branch predictor can learn.
  return Kernel::with(container<int>(-99, 99, 25 * Some),
                      array<int>(25 * Some));
}
WORKLOAD(findValue) { return Kernel::with(container<int>(0, 99), -1); }
WORKLOAD(multiplyComplex) {
  return Kernel::with(complexes<float>(1027), complexes<float>(1027),
                      complexes<float>(1027), 1027);
}
WORKLOAD(scaleComplex) {
  return Kernel::with(complexes<double>(1027), complexes<double>(1027),
                      complexes<double>(1), 1027);
}

WORKLOAD(boundsInMemory) {
  return Kernel::with(integers(Some, -9999, 9999), Some, array<int>(1),
                      array<int>(1));
}
WORKLOAD(divideInts) {
  return Kernel::with(array<int>(Some), integers(Some, -999999999, 999999999),
                      1009, Some);
}
WORKLOAD(divideBytes) {
  return Kernel::with(array<uint8_t>(Some), integers<uint8_t>(Some, 0, 255), 7,
                      Some);
}
WORKLOAD(packFlags) {
  return Kernel::with(array<uint64_t>(200), integers<bool>(64 * 200, 0, 1),
                      200);
}
WORKLOAD(packAbove) {
  return Kernel::with(array<uint8_t>(515), reals(8 * 515, 0, 1), .5f, 515);
}
WORKLOAD(polynomialHash) {
  return Kernel::with(integers<uint8_t>(Some, 0, 255), Some);
}
WORKLOAD(fletcher) {
  return Kernel::with(integers<uint8_t>(Some, 0, 255), Some);
}
WORKLOAD(saturatingSum) {
  return Kernel::with(integers<uint8_t>(Some, 0, 15), Some);
}
WORKLOAD(whiteNoise) { return Kernel::with(array<float>(Some), 1, Some); }
WORKLOAD(histogram) {
  return Kernel::with(reals(Some, -9, 9), reals(Some, -9, 9), Some,
                      array<int>(256));
}
WORKLOAD(peak) { return Kernel::with(reals(Some, -1, 1), Some); }
WORKLOAD(peakByChoice) { return Kernel::with(reals(Some, -1, 1), Some); }
WORKLOAD(zoom) {
  return Kernel::with(Some, reals(Some / 4 + 4, 0, 1), array<float>(Some));
}
WORKLOAD(rowPointers) {
  return Kernel::with(500, rows(500, 24), rows(500, 24), rows(24, 24));
}
WORKLOAD(relax) {
  return Kernel::with(Some, 64, reals(Some, 0, 1), reals(Some, 0, 1),
                      array<float>(Some));
}

WORKLOAD(toPCM) {
  return Kernel::with(array<int16_t>(Some), reals(Some, -1.1, 1.1), Some);
}

WORKLOAD(simdOuter) {
  return Kernel::with(256, 256, reals(256 * 256, 0, 1), reals(256, 0, 1),
                      array<float>(256));
}
WORKLOAD(simdExp) {
  return Kernel::with(Some, reals<double>(Some, 0, 4), array<float>(Some));
}
WORKLOAD(simdRoot) {
  return Kernel::with(Some, reals(Some, 0, 4), reals(Some, 1, 2), .5f, 99);
}
WORKLOAD(simdPeak) { return Kernel::with(reals(Some, -1, 1), Some); }
WORKLOAD(simdVariant) {
  return Kernel::with(Some, array<float>(Some), reals(Some, 0, 4));
}
WORKLOAD(simdCollapse) {
  return Kernel::with(40, 100, reals(4000, 0, 1), reals(100, 0, 1),
                      array<float>(4000));
}

} // namespace
