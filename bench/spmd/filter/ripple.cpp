#include <ripple.h>

extern "C" int filter(const int16_t *In, int N, int16_t Least, int16_t *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, LANES);
  size_t Kept = 0;
  ripple_parallel(Block, 0);
  for (int I = 0; I < N; ++I) {
    bool Keep = In[I] > Least;
    Out[Kept + ripple_id(Block, 0)] = ripple_compress(Keep, In[I]);
    Kept += ripple_count(1, Keep);
  }
  return Kept;
}
