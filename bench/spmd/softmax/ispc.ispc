export void softmax(const uniform float In[], uniform int Rows,
                    uniform int Length, uniform float Out[]) {
  for (uniform int Row = 0; Row < Rows; ++Row, In += Length, Out += Length) {
    float Larger = floatbits(0xff800000), Sum = 0;
    foreach (I = 0 ... Length)
      Larger = max(Larger, In[I]);
    uniform float Largest = reduce_max(Larger);
    foreach (I = 0 ... Length) {
      float Weight = exp(In[I] - Largest);
      Out[I] = Weight;
      Sum += Weight;
    }
    uniform float Scale = 1 / reduce_add(Sum);
    foreach (I = 0 ... Length)
      Out[I] *= Scale;
  }
}
