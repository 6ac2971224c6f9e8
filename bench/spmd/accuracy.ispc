export void withISPC(const uniform float In[], uniform int Count,
                     uniform float Out[]) {
  foreach (I = 0 ... Count) {
    Out[I] = exp(In[I]);
    Out[Count + I] = log(abs(In[I]));
    Out[2 * Count + I] = rsqrt(abs(In[I]));
  }
}
