// A lane takes a byte, not a pixel, so that nothing is gathered.
export void blend(const uniform uint8 top[], const uniform uint8 under[],
                  uniform int n, uniform uint8 out[]) {
  foreach (i = 0 ... 4 * n) {
    uint16 alpha = (uint8)shuffle((int8)top[i], programIndex | 3);
    uint16 sum = (uint16)top[i] * alpha +
                 (uint16)under[i] * (alpha ^ (uint16)255) + (uint16)128;
    out[i] = (uint16)(sum + (sum >> 8)) >> 8;
  }
}
