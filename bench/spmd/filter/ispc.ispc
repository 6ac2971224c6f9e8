// Only 32-bit lanes can be packed, so they pass through a buffer.
export uniform int filter(const uniform int16 samples[], uniform int n,
                          uniform int16 least, uniform int16 out[]) {
  uniform int kept = 0;
  for (uniform int start = 0; start < n; start += 1024) {
    uniform int buffer[1024 + programCount], count = 0;
    foreach (i = start ... min(start + 1024, n))
      if (samples[i] > least)
        count += packed_store_active(buffer + count, (int)samples[i]);
    for (uniform int i = 0; i < count; i += programCount)
      out[kept + i + programIndex] = buffer[i + programIndex];
    kept += count;
  }
  return kept;
}
