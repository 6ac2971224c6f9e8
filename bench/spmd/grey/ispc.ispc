static inline uint8 weigh(uint16 r, uint16 g, uint16 b) {
  return ((uint16)77 * r + (uint16)150 * g + (uint16)29 * b + (uint16)128) >> 8;
}

// Indexing by 3 * i would gather, so whole vectors are loaded and shuffled.
static inline uint8 channel(uint8 v0, uint8 v1, uint8 v2, uniform int c) {
  int at = 3 * programIndex + c;
  return select(at < 2 * programCount,
                shuffle((int8)v0, (int8)v1, at & (2 * programCount - 1)),
                shuffle((int8)v2, at & (programCount - 1)));
}

// Requires a gang's worth of pixels, as the last gang overlaps the others.
export void grey(const uniform uint8 rgb[], uniform int n, uniform uint8 out[]) {
  for (uniform int next = 0; next < n; next += programCount) {
    uniform int i = min(next, n - programCount);
    uint8 v0 = rgb[3 * i + programIndex];
    uint8 v1 = rgb[3 * i + programCount + programIndex];
    uint8 v2 = rgb[3 * i + 2 * programCount + programIndex];
    out[i + programIndex] = weigh(channel(v0, v1, v2, 0), channel(v0, v1, v2, 1),
                                  channel(v0, v1, v2, 2));
  }
}
