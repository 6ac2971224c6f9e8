export void blur(const uniform uint8 image[], uniform int width,
                 uniform int height, uniform uint8 out[]) {
  for (uniform int y = 1; y < height - 1; ++y) {
    // Masked loads of bytes are slow, so the last gang overlaps the others.
    for (uniform int next = 1; next < width - 1; next += programCount) {
      uniform int at = y * width + min(next, width - 1 - programCount);
      uint16 sum = 4;
      for (uniform int dy = -1; dy <= 1; ++dy)
        for (uniform int dx = -1; dx <= 1; ++dx)
          sum += (uint16)image[at + dy * width + dx + programIndex];
      out[at + programIndex] = ((uint32)sum * 7282) >> 16;
    }
  }
}
