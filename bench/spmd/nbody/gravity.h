#pragma once

struct Vec {
  float X, Y, Z;
};

/// Lets the compiler refine the CPU's estimate, as ISPC's `rsqrt` does.
inline float inverseRoot(float X) {
#ifdef __clang__
#pragma float_control(precise, off)
#endif
  return 1 / __builtin_sqrtf(X);
}

inline Vec pull(Vec At, const float *X, const float *Y, const float *Z,
                const float *Mass, int Count) {
  Vec Sum{};
  for (int J = 0; J < Count; ++J) {
    Vec To{X[J] - At.X, Y[J] - At.Y, Z[J] - At.Z};
    float Near = inverseRoot(0.01f + To.X * To.X + To.Y * To.Y + To.Z * To.Z);
    float Strength = Mass[J] * Near * (Near * Near);
    Sum = {Sum.X + Strength * To.X, Sum.Y + Strength * To.Y,
           Sum.Z + Strength * To.Z};
  }
  return Sum;
}
