#pragma once

#include <cmath>

struct Vec {
  float X, Y, Z;
};

inline Vec operator-(Vec A, Vec B) { return {A.X - B.X, A.Y - B.Y, A.Z - B.Z}; }
inline float dot(Vec A, Vec B) { return A.X * B.X + A.Y * B.Y + A.Z * B.Z; }

struct Sphere {
  Vec Centre;
  float Radius;
};

/// Whether a ray meets a sphere within a distance of 4.
inline bool isBlocked(Vec From, Vec Along, const Sphere *Spheres, int Count) {
  for (int I = 0; I < Count; ++I) {
    Vec ToCentre = Spheres[I].Centre - From;
    float Nearest = dot(ToCentre, Along);
    float Inside = Nearest * Nearest - dot(ToCentre, ToCentre) +
                   Spheres[I].Radius * Spheres[I].Radius;
    if (Inside > 0) {
      float Distance = Nearest - std::sqrt(Inside);
      if (Distance > 0 && Distance < 4)
        return true;
    }
  }
  return false;
}

/// A number between -1 and 1.
inline float draw(unsigned &Seed) {
  Seed = Seed * 1664525 + 1013904223;
  return int(Seed) * (1.0f / 2147483648.0f);
}

/// The share of the sky that a point on the ground sees.
inline float openSky(Vec From, unsigned Seed, int Rays, const Sphere *Spheres,
                     int Count) {
  int Open = 0;
  for (int I = 0; I < Rays; ++I) {
    float X = draw(Seed), Y = draw(Seed);
    float Scale = 1 / std::sqrt(X * X + Y * Y + 1);
    if (!isBlocked(From, {X * Scale, Y * Scale, Scale}, Spheres, Count))
      ++Open;
  }
  return float(Open) / Rays;
}
