export void dot(const uniform uint8 x[], const uniform int8 weights[],
                uniform int rows, uniform int n, uniform int out[]) {
  for (uniform int row = 0; row < rows; ++row, weights += n) {
    int sum = 0;
    foreach (i = 0 ... n)
      sum += (int16)x[i] * (int16)weights[i];
    out[row] = reduce_add(sum);
  }
}
