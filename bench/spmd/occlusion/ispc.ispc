struct Vec {
  float X, Y, Z;
};

static inline Vec operator-(Vec A, Vec B) {
  Vec Difference = {A.X - B.X, A.Y - B.Y, A.Z - B.Z};
  return Difference;
}

static inline float dot(Vec A, Vec B) {
  return A.X * B.X + A.Y * B.Y + A.Z * B.Z;
}

struct Sphere {
  Vec Centre;
  float Radius;
};

static inline bool isBlocked(Vec From, Vec Along,
                             const uniform Sphere Spheres[],
                             uniform int Count) {
  // A flag keeps the loop uniform, which a `return` would not.
  bool Blocked = false;
  for (uniform int I = 0; I < Count; ++I) {
    Vec Centre = Spheres[I].Centre;
    Vec ToCentre = Centre - From;
    float Nearest = dot(ToCentre, Along);
    float Inside = Nearest * Nearest - dot(ToCentre, ToCentre) +
                   Spheres[I].Radius * Spheres[I].Radius;
    if (any(Inside > 0)) {
      float Distance = Nearest - sqrt(Inside);
      Blocked |= (Distance > 0) & (Distance < 4);
      if (all(Blocked))
        break;
    }
  }
  return Blocked;
}

static inline float draw(unsigned int &Seed) {
  Seed = Seed * 1664525 + 1013904223;
  return (int)Seed * (1.0f / 2147483648.0f);
}

static inline float openSky(Vec From, unsigned int Seed, uniform int Rays,
                            const uniform Sphere Spheres[], uniform int Count) {
  int Open = 0;
  for (uniform int I = 0; I < Rays; ++I) {
    float X = draw(Seed), Y = draw(Seed);
    float Scale = 1 / sqrt(X * X + Y * Y + 1);
    Vec Along = {X * Scale, Y * Scale, Scale};
    if (!isBlocked(From, Along, Spheres, Count))
      ++Open;
  }
  return (float)Open / Rays;
}

export void occlusion(const uniform Sphere Spheres[], uniform int Count,
                      uniform int Rays, uniform int Width, uniform int Height,
                      uniform float Out[]) {
  for (uniform int Row = 0; Row < Height; ++Row) {
    foreach (I = 0 ... Width) {
      Vec Ground = {8.0f * I / Width, 8.0f * Row / Height, 0};
      int At = Row * Width + I;
      Out[At] = openSky(Ground, At * 2654435761U, Rays, Spheres, Count);
    }
  }
}
