struct Vec {
  float X, Y, Z;
};

static inline Vec pull(Vec At, const uniform float X[], const uniform float Y[],
                       const uniform float Z[], const uniform float Mass[],
                       uniform int Count) {
  Vec Sum = {0, 0, 0};
  for (uniform int J = 0; J < Count; ++J) {
    Vec To = {X[J] - At.X, Y[J] - At.Y, Z[J] - At.Z};
    float Near = rsqrt(0.01f + To.X * To.X + To.Y * To.Y + To.Z * To.Z);
    float Strength = Mass[J] * Near * (Near * Near);
    Sum.X += Strength * To.X;
    Sum.Y += Strength * To.Y;
    Sum.Z += Strength * To.Z;
  }
  return Sum;
}

export void nbody(const uniform float X[], const uniform float Y[],
                  const uniform float Z[], const uniform float Mass[],
                  uniform int Count, uniform float Ax[], uniform float Ay[],
                  uniform float Az[]) {
  foreach (I = 0 ... Count) {
    Vec At = {X[I], Y[I], Z[I]};
    Vec Sum = pull(At, X, Y, Z, Mass, Count);
    Ax[I] = Sum.X;
    Ay[I] = Sum.Y;
    Az[I] = Sum.Z;
  }
}
