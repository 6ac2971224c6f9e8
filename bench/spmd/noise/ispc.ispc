static const uniform int Shuffled[256] = {
#include "shuffled.inc"
};

static inline int hash(int Key) { return Shuffled[Key & 255]; }

static inline float slope(int Key, float X, float Y, float Z) {
  int Edge = hash(Key) & 15;
  float U = Edge < 8 ? X : Y;
  float V = Edge < 4 ? Y : (Edge & 13) == 12 ? X : Z;
  return (Edge & 1 ? -U : U) + (Edge & 2 ? -V : V);
}

static inline float ease(float T) {
  return T * T * T * (T * (T * 6 - 15) + 10);
}
static inline float mix(float A, float B, float T) { return A + T * (B - A); }

static inline float alongZ(int Key, float X, float Y, float Z) {
  return mix(slope(Key, X, Y, Z), slope(Key + 1, X, Y, Z - 1), ease(Z));
}

static inline float alongY(int Key, int CellZ, float X, float Y, float Z) {
  return mix(alongZ(hash(Key) + CellZ, X, Y, Z),
             alongZ(hash(Key + 1) + CellZ, X, Y - 1, Z), ease(Y));
}

static inline float gradientNoise(float X, float Y, float Z) {
  float FloorX = floor(X), FloorY = floor(Y), FloorZ = floor(Z);
  int CellX = FloorX, CellY = FloorY, CellZ = FloorZ;
  X -= FloorX;
  Y -= FloorY;
  Z -= FloorZ;
  return mix(alongY(hash(CellX) + CellY, CellZ, X, Y, Z),
             alongY(hash(CellX + 1) + CellY, CellZ, X - 1, Y, Z), ease(X));
}

static inline float turbulence(float X, float Y, float Z, uniform int Octaves) {
  float Sum = 0;
  uniform float Scale = 1;
  for (uniform int I = 0; I < Octaves; ++I, Scale *= 2)
    Sum += abs(gradientNoise(Scale * X, Scale * Y, Scale * Z)) * (1 / Scale);
  return Sum;
}

export void noise(const uniform float X[], const uniform float Y[],
                  const uniform float Z[], uniform int Count,
                  uniform int Octaves, uniform float Out[]) {
  foreach (I = 0 ... Count)
    Out[I] = turbulence(X[I], Y[I], Z[I], Octaves);
}
