/// \file
/// Pictures with detail at every scale, as photographs have.

#ifndef LANEWISE_BENCH_CODECS_SCENE_H
#define LANEWISE_BENCH_CODECS_SCENE_H

#include <algorithm>
#include <cmath>
#include <cstdint>

/// From -1 to 1, and the same for the same arguments.
inline float noiseAt(int X, int Y, int Seed) {
  uint32_t Bits = X * 0x9E3779B1U ^ Y * 0x85EBCA77U ^ Seed * 0xC2B2AE3DU;
  Bits = (Bits ^ Bits >> 15) * 0x2C1B3C6DU;
  return static_cast<int32_t>((Bits ^ Bits >> 13) * 0x297A2D39U) * 0x1p-31F;
}

inline float smoothNoise(float X, float Y, int Seed) {
  int Left = std::floor(X), Top = std::floor(Y);
  auto Row = [&](int At) {
    return std::lerp(noiseAt(Left, At, Seed), noiseAt(Left + 1, At, Seed),
                     X - Left);
  };
  return std::lerp(Row(Top), Row(Top + 1), Y - Top);
}

inline float texture(float X, float Y, int Seed) {
  float Sum = 0;
  for (int Size = 64; Size >= 2; Size /= 2)
    Sum += std::sqrt(Size) * smoothNoise(X / Size, Y / Size, Seed + Size);
  return Sum;
}

/// A camera pans over a landscape, in front of which islands drift another way.
/// Channel 0 is the brightness, and the others are fainter.
inline uint8_t sceneAt(float X, float Y, int Time, int Channel) {
  float NearX = X - 2.3F * Time, NearY = Y + 0.6F * Time;
  bool IsNear = smoothNoise(NearX / 48, NearY / 48, 0) > 0.3F;
  float Level = IsNear ? texture(NearX, NearY, 1000 + Channel)
                       : texture(X + 0.7F * Time, Y + 0.3F * Time, Channel);
  float Grain = 2 * noiseAt(X, Y, Time);
  return std::clamp(128 + (Channel == 0 ? 8 * Level + Grain : 2 * Level), 0.F,
                    255.F);
}

#endif
