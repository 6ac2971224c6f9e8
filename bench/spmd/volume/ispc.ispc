static inline float mix(float A, float B, float T) { return A + T * (B - A); }

static inline float alongX(const uniform float Grid[], int At, float X) {
  return mix(Grid[At], Grid[At + 1], X);
}

static inline float alongY(const uniform float Grid[], uniform int Side, int At,
                           float X, float Y) {
  return mix(alongX(Grid, At, X), alongX(Grid, At + Side, X), Y);
}

static inline float densityAt(const uniform float Grid[], uniform int Side,
                              float X, float Y, float Z) {
  int CellX = X, CellY = Y, CellZ = Z;
  int At = (CellZ * Side + CellY) * Side + CellX;
  return mix(alongY(Grid, Side, At, X - CellX, Y - CellY),
             alongY(Grid, Side, At + Side * Side, X - CellX, Y - CellY),
             Z - CellZ);
}

static inline float march(const uniform float Grid[], uniform int Side,
                          float SlopeX, uniform float SlopeY) {
  uniform float Middle = 0.5f * (Side - 1);
  float Step = 0.5f / sqrt(1 + SlopeX * SlopeX + SlopeY * SlopeY);
  float Widest = max(abs(SlopeX), abs(SlopeY));
  float End = min(2 * Middle, Middle / Widest) - 0.01f;
  float Light = 0, Clear = 1;
  for (float Z = 0; Z < End && Clear > 0.01f; Z += Step) {
    float Density =
        densityAt(Grid, Side, Middle + Z * SlopeX, Middle + Z * SlopeY, Z);
    if (Density > 0) {
      float Passed = exp(-Density);
      Light += Clear * (1 - Passed) * Z;
      Clear *= Passed;
    }
  }
  return Light;
}

export void volume(const uniform float Grid[], uniform int Side,
                   uniform int Width, uniform int Height, uniform float Out[]) {
  for (uniform int Row = 0; Row < Height; ++Row) {
    foreach (I = 0 ... Width)
      Out[Row * Width + I] = march(Grid, Side, 1.5f * I / Width - 0.75f,
                                   1.5f * Row / Height - 0.75f);
  }
}
