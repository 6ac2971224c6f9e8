/// \file
/// The data of each application kernel. It is random, and there is more of it
/// than a branch predictor can learn.

#include "workloads.h"
#include "kernels.h"

#include <cmath>

namespace {

Vector *vectors(size_t Count, double Side) {
  return reinterpret_cast<Vector *>(reals(3 * Count, 0, Side));
}

// Neither is a multiple of any vector's length.
constexpr int Many = 100003, Some = 10007;

WORKLOAD(mandelbrot) {
  return Kernel::with(-2, -1, 1, 1, 384, 256, 256, array<int>(384 * 256));
}

WORKLOAD(burningShip) {
  return Kernel::with(250, 100, array<uint8_t>(250 * 250));
}

WORKLOAD(rayMarch) { return Kernel::with(120, array<float>(120 * 120)); }

WORKLOAD(newtonCubeRoot) {
  return Kernel::with(reals<double>(Some, -1000, 1000), array<double>(Some),
                      Some);
}

WORKLOAD(bisectYield) {
  return Kernel::with(reals(Some, 60, 100), reals(Some, 1, 8),
                      array<float>(Some), Some);
}

WORKLOAD(collatz) {
  return Kernel::with(integers<uint32_t>(Some, 1, 1000000), array<int>(Some),
                      Some);
}

WORKLOAD(gcd) {
  return Kernel::with(integers(Some, 1, 1 << 30), integers(Some, 0, 1 << 30),
                      array<int>(Some), Some);
}

WORKLOAD(binarySearch) {
  int *Sorted = integers(Some, 0, 3 * Some);
  std::sort(Sorted, Sorted + Some);
  return Kernel::with(Sorted, Some, integers(3 * Some, 0, 3 * Some),
                      array<int>(3 * Some), 3 * Some);
}

WORKLOAD(hashProbe) {
  const int Bits = 14, Size = 1 << Bits;
  uint32_t *Table = array<uint32_t>(Size);
  uint32_t *Keys = integers<uint32_t>(Many, 1, 1 << 30);
  for (int I = 0; I < Size / 2; ++I) {
    uint32_t Key = Keys[integer(0, Many - 1)], Slot = homeSlot(Key, Bits);
    while (Table[Slot])
      Slot = (Slot + 1) % Size;
    Table[Slot] = Key;
  }
  return Kernel::with(Table, Bits, Keys, Many);
}

WORKLOAD(gemv) {
  const int K = 300, N = 500;
  return Kernel::with(reals(K, -1, 1), reals(K * N, -1, 1), array<float>(N), K,
                      N);
}

WORKLOAD(firWithLimiter) {
  return Kernel::with(reals(Some, -1, 1), reals(31, -0.4, 0.4), 31,
                      array<float>(Some), Some);
}

WORKLOAD(edgePreservingBlur) {
  const int Width = 200, Height = 100;
  return Kernel::with(reals(Width * Height, 0, 1), array<float>(Width * Height),
                      Width, Height, 2, 0.4);
}

WORKLOAD(cutOffForces) {
  return Kernel::with(vectors(700, 9), array<Vector>(700), 700, 2.5);
}

WORKLOAD(nearestCentroid) {
  return Kernel::with(vectors(Some, 1), Some, vectors(20, 1), 20,
                      integers(Some, 0, 19));
}

WORKLOAD(pointInPolygon) {
  const int Corners = 23;
  float *X = array<float>(Corners), *Y = array<float>(Corners);
  for (int I = 0; I < Corners; ++I) {
    double Radius = real(0.4, 1), Angle = 2 * M_PI * I / Corners;
    X[I] = Radius * std::cos(Angle);
    Y[I] = Radius * std::sin(Angle);
  }
  return Kernel::with(reals(Some, -1, 1), reals(Some, -1, 1), Some, X, Y,
                      Corners, array<bool>(Some));
}

WORKLOAD(crcPerRecord) {
  const int Records = 2000, Pitch = 60;
  return Kernel::with(integers<uint8_t>(Records * Pitch, 0, 255), Pitch,
                      integers(Records, 20, Pitch), array<uint32_t>(Records),
                      Records);
}

WORKLOAD(envelopePerChannel) {
  const int Frames = 2000, Channels = 48;
  return Kernel::with(reals(Frames * Channels, -1, 1),
                      array<float>(Frames * Channels), Frames, Channels, 0.3,
                      0.95);
}

WORKLOAD(sparseRows) {
  int *RowStart = array<int>(Some + 1);
  for (int Row = 0; Row < Some; ++Row)
    RowStart[Row + 1] = RowStart[Row] + integer(2, 12);
  int Entries = RowStart[Some];
  return Kernel::with(RowStart, integers(Entries, 0, Some - 1),
                      reals(Entries, -1, 1), reals(Some, -1, 1),
                      array<float>(Some), Some);
}

WORKLOAD(argmin) { return Kernel::with(reals(Many, 0, 1), Many); }

WORKLOAD(summarize) {
  return Kernel::with(integers(Many, -100, 1000), Many, array<Summary>(1));
}

WORKLOAD(selectRows) {
  return Kernel::with(reals(Many, 0, 100), integers(Many, 0, 9), Many, 20, 60,
                      array<int>(Many));
}

WORKLOAD(expandNulls) {
  return Kernel::with(array<bool>(Many, [] { return integer(0, 3) != 0; }),
                      reals<double>(Many, 0, 1), array<double>(Many), Many);
}

WORKLOAD(firstMismatch) {
  uint8_t *A = integers<uint8_t>(Some, 0, 255), *B = array<uint8_t>(Some);
  std::copy_n(A, Some, B);
  ++B[integer(Some / 2, Some - 1)];
  return Kernel::with(A, B, Some);
}

WORKLOAD(findEscape) {
  char *Text = integers<char>(Some, 'a', 'z');
  Text[integer(Some / 2, Some - 1)] = '"';
  return Kernel::with(Text, Text + Some);
}

WORKLOAD(decodeDeltas) {
  return Kernel::with(integers<uint16_t>(Many, 0, 999), array<int>(Many), Many);
}

WORKLOAD(hysteresis) {
  return Kernel::with(reals(Many, 0, 1), array<uint8_t>(Many), Many, 0.2, 0.8);
}

WORKLOAD(alphaBlend) {
  // A third each of the pixels are clear, opaque and translucent.
  uint32_t *Sprite = array<uint32_t>(Many, [] {
    uint32_t Alpha = std::clamp(integer(-255, 510), 0, 255);
    return Alpha << 24 | integer(0, 0xffffff);
  });
  return Kernel::with(Sprite, integers<uint32_t>(Many, 0, 0xffffff), Many);
}

WORKLOAD(easeBySwitch) {
  return Kernel::with(integers<uint8_t>(Many, 0, 5), reals(Many, 0, 1),
                      array<float>(Many), Many);
}

WORKLOAD(hue) {
  return Kernel::with(vectors(Many, 1), array<float>(Many), Many);
}

} // namespace
