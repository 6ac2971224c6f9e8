export void layer_norm(const uniform float In[], const uniform float Gain[],
                       const uniform float Bias[], uniform int Rows,
                       uniform int Length, uniform float Out[]) {
  for (uniform int Row = 0; Row < Rows; ++Row, In += Length, Out += Length) {
    float Sum = 0, Squares = 0;
    foreach (I = 0 ... Length)
      Sum += In[I];
    uniform float Mean = reduce_add(Sum) / Length;
    foreach (I = 0 ... Length)
      Squares += (In[I] - Mean) * (In[I] - Mean);
    uniform float Scale = 1 / sqrt(reduce_add(Squares) / Length + 1e-5f);
    foreach (I = 0 ... Length)
      Out[I] = (In[I] - Mean) * Scale * Gain[I] + Bias[I];
  }
}
