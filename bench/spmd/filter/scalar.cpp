#include <cstdint>

extern "C" int filter(const int16_t *In, int N, int16_t Least, int16_t *Out) {
  int Kept = 0;
  for (int I = 0; I < N; ++I) {
    Out[Kept] = In[I];
    Kept += In[I] > Least;
  }
  return Kept;
}
